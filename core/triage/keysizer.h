#pragma once

#include "core/base/guarded.h"
#include "core/keys/keyref.h"
#include "core/scan/readsession.h"

#include <set>

namespace kc {

struct KeySizes {
    std::map<KeyRef, KeyFacts> facts;
    std::map<KeyRef, int64_t> frequencies; // under an LFU policy
    std::set<std::string> inNoDatabase;

    struct Place {
        int database = 0;
        bool isGuess = false;
    };

    // Where a name that came without a database exists. Of several keys with that name, the biggest.
    std::optional<Place> placeOf(const std::string& name) const;
};

struct WantedKey {
    std::string name;
    std::optional<int> database; // none looks in every one
};

// Measures a few named keys on one node, paced and in this order. `sizes` has each fact as soon as it is known, so
// that stopping loses none.
Status sizeKeys(const Node& node, const Shard& shard, const std::vector<WantedKey>& keys, const Thresholds& thresholds,
                Pace pace, Guarded<KeySizes>& sizes, JobControl& control);

} // namespace kc
