#pragma once

#include "core/base/clock.h"
#include "core/base/result.h"

namespace kc {

QString formatBytes(int64_t bytes);    // 12.3 MiB
QString formatCount(int64_t count);    // 1,234,567
QString formatRate(double perSecond);  // 0.4, 12,500
QString formatShare(double fraction);  // 12%, 0.3%
QString formatDuration(Seconds time);  // 2 h 5 min
QString formatKeyCount(int64_t count); // 1 key, 2,500 keys

// Reads "512", "10k", "1.5 MB" or "2 GiB". Every unit is a power of 1024, as in the server's INFO.
Result<int64_t> parseBytes(const QString& text);

// Reads a whole number, with or without the separators that formatCount() writes.
Result<int64_t> parseCount(const QString& text);

// The shortest text that parseBytes() reads back as exactly this number.
QString exactBytesText(int64_t bytes);

} // namespace kc
