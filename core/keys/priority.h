#pragma once

#include "core/keys/thresholds.h"

#include <limits>

namespace kc {

// What hot watches and the server's logs have shown of one key. Few keys have any, so it is kept beside the ledger.
struct KeyActivity {
    std::optional<double> calls;                                  // a second
    double callsAround = std::numeric_limits<double>::infinity(); // all that its shard serves, if known
    double wholeReads = 0;                                        // a second
    int64_t slowHits = 0;
    int64_t slowestMicros = 0;
    int64_t clients = 0;        // hosts
    bool isHotByServer = false; // by its own counters, where calls could not be watched
    bool slowHitsAreOld = false;

    bool isHot(const Thresholds& thresholds) const
    {
        return calls ? thresholds.isHot(*calls, callsAround) : isHotByServer;
    }
    int64_t recentSlowHits() const { return slowHitsAreOld ? 0 : slowHits; }
};

enum class Priority : uint8_t { P0, P1, P2, P3, None };

std::string_view priorityName(Priority priority); // empty for None

// `activity` is null for a key that nothing has been seen to use.
Priority priorityOf(const KeyFacts& key, const KeyActivity* activity, const Thresholds& thresholds);

// Why a key has its priority: "big, hot, slow", and the same with the figures. Empty if it has none.
QString briefReason(const KeyFacts& key, const KeyActivity* activity, const Thresholds& thresholds);
QString fullReason(const KeyFacts& key, const KeyActivity* activity, const Thresholds& thresholds);

} // namespace kc
