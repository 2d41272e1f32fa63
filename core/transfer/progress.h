#pragma once

#include "core/base/clock.h"

#include <QString>

#include <optional>

namespace kc {

struct FamilyCounts {
    int64_t done = 0;
    int64_t skipped = 0; // they are of another type
    int64_t failed = 0;
};

// Where a preview or a step is now. A step is a series of passes, and the counts are those of the current one.
struct SplitProgress {
    QString activity; // "Copying"
    int64_t done = 0;
    int64_t total = 0;    // 0 if it is not known
    bool inBytes = false; // rather than elements
    TimePoint passStart = now();
    Seconds latency{};  // the server's, lately
    QString waitReason; // load, replica lag, memory, the off-peak window
    QString alarm;      // why the step has paused itself
    FamilyCounts keys;

    double perSecond() const;
    std::optional<Seconds> timeLeft() const;
    // "Copying: 120,000 of 1,000,000 elements, 850,000 a second, 1 s left"
    QString text() const;
};

} // namespace kc
