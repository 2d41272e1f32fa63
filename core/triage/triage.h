#pragma once

#include "core/triage/triagereport.h"

namespace kc {

struct TriageOptions {
    Seconds watch = 2s; // the whole triage takes at most three seconds more
    Pace pace = Pace::Auto;
    Thresholds thresholds;
    bool mayRunUnguarded = false;  // otherwise a server that cannot guard MONITOR is not watched
    std::optional<KeyRef> onlyKey; // counted however cold it is; only its shard is asked
};

// Names the keys that are likely to be hurting a deployment now, with no scan: it reads the logs, watches briefly and
// sizes what those name. It blocks, so it belongs on a worker thread.
//
// It fails only if it is stopped or no node answers. What is denied, or not done in time, is a gap in the report.
Result<TriageReport> triage(const Endpoint& endpoint, const TriageOptions& options, JobControl& control);

} // namespace kc
