#pragma once

#include "core/base/guarded.h"
#include "core/hot/keyuse.h"
#include "core/hot/timeline.h"
#include "core/redis/pacer.h"

#include <QStringList>

namespace kc {

struct WatchOptions {
    std::optional<Seconds> duration; // none means until stopped
    Pace pace = Pace::Auto;
    bool mayRunUnguarded = false;  // the user's answer to Error::Kind::NeedsConsent
    std::optional<KeyRef> onlyKey; // counted however cold it is, and only its shard is watched
};

struct WatchedNode {
    Endpoint endpoint;
    QString shard;                       // empty outside a cluster
    std::optional<size_t> slot;          // one that a cluster node serves
    std::optional<uint16_t> primaryPort; // set if replicated writes are counted elsewhere; 0 on a primary
};

struct NodeReport {
    std::vector<HotTick> ticks; // for the reader to take
    std::vector<UseByKey> uses; // likewise
    double watchedShare = 0;    // of the last tick
    int64_t skippedBursts = 0;
    QString waitReason;
    QString skipReason; // the last one
    QStringList notes;
};

QString overlongKeysNote();

// Samples MONITOR on one server in short bursts.
Status watchNode(const WatchedNode& node, const WatchOptions& options, Guarded<NodeReport>& report,
                 JobControl& control);

} // namespace kc
