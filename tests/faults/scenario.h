#pragma once

#include "tests/faults/attempt.h"
#include "tests/faults/workloads.h"

namespace kc::test {

// One job, from its plan to its purge or through its rollback.
struct Script {
    uint64_t seed = 0;
    QString program;
    Workload workload;
    Topology topology = Topology::Pair;
    std::optional<Step> turnsBackAt;         // after this step, or in the middle of it
    std::optional<Step> ignoresMarkerBefore; // Switch, Retire or Purge
    std::vector<Fault> faults;               // to draw from
    Seconds plannedDeadline = 200ms;
    Seconds writersDeadline = 200ms;
    Tripwire::Sabotage sabotage;

    // The seed decides all of it, and every later choice too; only the timing is the machine's.
    static Script fromSeed(uint64_t seed);
};

struct Findings {
    QString failure;          // empty if there was none
    bool isViolation = false; // rather than a job that is stuck, or trouble in the harness
    bool wasTooSlow = false;
    QStringList log;
    std::map<Fault, int64_t> hits;
    int64_t acknowledged = 0;
    int64_t audits = 0;
};

Findings play(const Script& script);

} // namespace kc::test
