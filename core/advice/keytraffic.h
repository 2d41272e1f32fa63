#pragma once

#include "core/triage/triage.h"

namespace kc {

struct KeyTraffic {
    KeyEvidence evidence;
    QStringList gaps; // what could not be seen
};

// Reads the logs of the key's shard, and counts the calls to the key however cold it is.
inline Result<KeyTraffic> watchKey(const Endpoint& endpoint, const KeyRef& key, TriageOptions options,
                                   JobControl& control)
{
    options.onlyKey = key;
    return triage(endpoint, options, control).transform([&](TriageReport report) {
        return KeyTraffic{std::move(report.evidence[key]), std::move(report.gaps)};
    });
}

} // namespace kc
