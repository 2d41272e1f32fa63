#pragma once

#include "core/keys/ledger.h"
#include "core/redis/pacer.h"

namespace kc {

enum class ScanPlan {
    BigOnly,    // stop once every key is sized and every big one is known
    SizesFirst, // then go over the small keys again for their types and TTLs
    OnePass,    // the same result with less work for the server, but no early answer
};

struct ScanOptions {
    std::string match; // a glob; empty means every key
    Pace pace = Pace::Auto;
    ScanPlan plan = ScanPlan::SizesFirst;
    Thresholds thresholds;
    bool mayRefreshKeys = false; // the user's answer to Error::Kind::NeedsConsent
    int64_t memoryBudget = Ledger::DefaultBudget;
};

} // namespace kc
