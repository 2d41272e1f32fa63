#pragma once

#include "core/hot/timeline.h"

namespace kc {

// Cuts the time of a log into equal slots, which double in length whenever there are too many.
class LogTicks {
public:
    // The first time that is asked about begins slot 0.
    int64_t slotOf(double time);

    // `tick` starts and ends with its first and last call, both in one slot.
    void add(HotTick tick);

    // A silence counts as idle time, unless it is so long that the recording must have stopped.
    HotTimeline timeline() const;

private:
    void place(HotTick tick);

    std::optional<double> m_origin;
    double m_length = 1;
    std::map<int64_t, HotTick> m_slots;
};

} // namespace kc
