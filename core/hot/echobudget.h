#pragma once

#include "core/redis/serverstate.h"

namespace kc {

// Keeps a MONITOR burst within the server's free memory. The server echoes all input to the monitor's buffer, at up
// to four times its size, and that buffer counts against maxmemory.
class EchoBudget {
public:
    void observe(const Info& info, TimePoint time);

    // The longest burst whose echo would fit even if we read none of it. Zero if a single command might not.
    Seconds longestBurst() const;

    QString explain() const;

private:
    struct Counters {
        TimePoint time;
        double inputBytes = 0;
        double commands = 0;
    };

    std::optional<Counters> m_last;
    std::optional<double> m_room;
    double m_echoPerSecond = 0;
    double m_largestEcho = 0;
};

} // namespace kc
