#pragma once

#include "core/advice/advice.h"

// One function for each piece of advice. It gives none where the evidence does not call for it.
//
// Weights: from 80, it answers harm that has been seen; from 50, it removes what makes the key big or hot; below that,
// it depends on what only the key's owner knows.
namespace kc::rules {

using Rule = std::optional<Advice> (*)(const Diagnosis&);

// shaperules.cpp
std::optional<Advice> split(const Diagnosis& key);
std::optional<Advice> splitByGroups(const Diagnosis& key);
std::optional<Advice> readLess(const Diagnosis& key);

// memoryrules.cpp
std::optional<Advice> expire(const Diagnosis& key);
std::optional<Advice> trim(const Diagnosis& key);
std::optional<Advice> compress(const Diagnosis& key);
std::optional<Advice> pack(const Diagnosis& key);
std::optional<Advice> moveOut(const Diagnosis& key);
std::optional<Advice> remove(const Diagnosis& key);
std::optional<Advice> freeLazily(const Diagnosis& key);

// heatrules.cpp, for a busy key
std::optional<Advice> copy(const Diagnosis& key);
std::optional<Advice> cacheLocally(const Diagnosis& key);
std::optional<Advice> useReplicas(const Diagnosis& key);
std::optional<Advice> combineWrites(const Diagnosis& key);
std::optional<Advice> limitRate(const Diagnosis& key);

} // namespace kc::rules
