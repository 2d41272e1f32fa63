#pragma once

#include "core/archive/rows.h"

#include <functional>

namespace kc::archive {

struct Visitor {
    std::function<Status(Slice&)> onSlice;
    std::function<Status(const KeyEnd&)> onEnd;
    std::function<Status(int64_t bytes)> onLine;
};

// Hands over an archive a line at a time, and returns its checksum. Damage can show as late as the last line.
Result<int64_t> read(const QString& path, const Visitor& visitor);

struct KeySummary {
    KeyEnd end;
    int64_t bytes = 0; // what a server would spend on it
    KeyDigest digest;
    bool hasFieldTtls = false;
};

struct Summary {
    std::vector<KeySummary> keys; // sorted by name
    int64_t crc = 0;
};

// Reads all of it, and fails on any damage.
Result<Summary> verify(const QString& path, const std::function<Status(int64_t bytes)>& onLine = {});

} // namespace kc::archive
