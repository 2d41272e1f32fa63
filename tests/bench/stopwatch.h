#pragma once

#include "core/base/clock.h"

#include <QTimer>

#include <functional>

namespace kc::test {

// The longest that the GUI thread went without serving a timer.
class StallMeter {
public:
    StallMeter()
    {
        m_timer.setTimerType(Qt::PreciseTimer);
        m_timer.callOnTimeout([this] { m_longest = std::max(m_longest, since(std::exchange(m_last, now()))); });
        m_timer.start(2ms);
    }

    double longestMs() const { return m_longest / 1ms; }

private:
    QTimer m_timer;
    TimePoint m_last = now();
    Seconds m_longest{};
};

inline double secondsOf(const std::function<void()>& work)
{
    const TimePoint start = now();
    work();
    return since(start).count();
}

} // namespace kc::test
