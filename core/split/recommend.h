#pragma once

#include "core/base/job.h"
#include "core/keys/keyref.h"
#include "core/plan/plan.h"
#include "core/redis/endpoint.h"

namespace kc {

// A glance at a key, or at the first key found of a family.
struct SourceFacts {
    KeyRef key; // or the family's pattern
    bool isFamily = false;
    bool isCluster = false;
    KeyType type = KeyType::Unknown;
    int64_t length = 0;
    int64_t bytes = 0;               // of its elements, estimated from the sample
    std::vector<std::string> sample; // some fields, members or items, or the start of a string
    std::vector<double> scores;      // of the sample
};

// Fails for a missing key and for a type that cannot be split.
Result<SourceFacts> inspectSource(const Endpoint& endpoint, const KeyRef& key, bool isFamily, JobControl& control);

// A plan with this strategy whose parts leave room to grow.
SplitPlan suggestedPlan(const SourceFacts& facts, Strategy strategy);

struct Recommendation {
    SplitPlan plan;
    QString reason;
};

Recommendation recommend(const SourceFacts& facts);

} // namespace kc
