#pragma once

#include "core/redis/connection.h"

namespace kc {

struct SentinelAnswer {
    Address primary;
    std::vector<Address> replicas; // those that are up
};

// Asks the endpoint's Sentinels in turn, until one knows the name.
Result<SentinelAnswer> askSentinels(const Endpoint& endpoint, JobControl& control);

// For a Sentinel that was given as if it held keys: says what to write instead.
Error explainBareSentinel(Connection& sentinel);

} // namespace kc
