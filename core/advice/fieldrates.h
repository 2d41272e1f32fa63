#pragma once

#include "core/advice/keyprofile.h"
#include "core/triage/keyevidence.h"

namespace kc {

// How one field of a hash is used, or many whose names differ only in an id.
struct FieldRate {
    std::string name;
    double reads = 0; // a second, by the commands that name it
    double writes = 0;
    int64_t sampled = 0;
    int64_t changed = 0;  // of those, between two readings
    int64_t expiring = 0; // of those
    int64_t shortestTtlMs = NoExpiry;
    int64_t longestTtlMs = NoExpiry;

    bool isNotable() const { return reads > 0 || writes > 0 || changed > 0 || expiring > 0; }
};

// The most written first, then the most read.
std::vector<FieldRate> fieldRates(const KeyProfile& profile, const std::vector<FieldUse>& uses);

} // namespace kc
