#pragma once

#include "core/journal/jobrecord.h"
#include "core/transfer/link.h"

namespace kc {

// How much more a node may hold.
struct Room {
    std::optional<int64_t> used;
    std::optional<int64_t> limit;
    int64_t free = 0; // less a reserve for the node's own clients

    static Room of(const Info& memory, const JobLimits& limits);
    Status check(const QString& node, int64_t needed) const;
};

// Holds a job back while it would hurt the server, and says why.
class Guard {
public:
    Guard(Link& link, const JobLimits& limits, bool pausesOnAlarm);

    // For the copy, which can wait. A rollback cannot.
    void beStrict() { m_isStrict = true; }

    Status admit(Link::Primary& primary, int64_t growth);
    Status awaitOffPeak();
    void noteLatency(Seconds latency);
    void noteError(const Error& error);
    // Pauses or fails if a limit has been passed.
    Status checkAlarm();

private:
    struct Allowance {
        int64_t bytes = 0;
        TimePoint checked;
    };

    Status raise(const QString& alarm);

    Link& m_link;
    const JobLimits& m_limits;
    bool m_pausesOnAlarm;
    bool m_isStrict = false;
    std::map<QString, Allowance> m_allowances; // by node
    Seconds m_latency{};
    Seconds m_timeOverLimit{};
    TimePoint m_lastOverLimit;
    int64_t m_errors = 0;
    QString m_dueAlarm;
    bool m_showsAlarm = false;
};

} // namespace kc
