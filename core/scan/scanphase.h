#pragma once

#include "core/scan/shardpass.h"
#include "core/scan/slottracker.h"

#include <set>

namespace kc {

// Covers every slot once, for sizes or for details, in as many rounds of parallel passes as that takes.
class ScanPhase {
public:
    // Keeps `deployment` up to date, and adds the slots that it gives up on to `abandoned`.
    ScanPhase(ScanContext& context, const Endpoint& endpoint, Deployment& deployment, SlotSet& abandoned,
              ScanProgress::Phase phase);

    // A shard that cannot be scanned is a gap in the progress. It is an error if none can.
    Status run();

private:
    Status runRound();
    std::vector<ShardPass> planRound();
    Node chooseNode(const Shard& shard) const;
    void shareOutKnownKeys(std::vector<ShardPass::Plan>& plans) const;
    void beginRound(const std::vector<ShardPass::Plan>& plans);
    Status handleFailure(const ShardPass& pass);
    bool isWorthRetrying(const ShardPass& pass) const;
    void abandon(const SlotSet& lost, const QString& why);

    ScanContext& m_context;
    const Endpoint& m_endpoint;
    Deployment& m_deployment;
    ScanProgress::Phase m_phase;
    SlotTracker m_tracker;
    SlotSet m_everReached;
    SlotSet& m_abandoned;
    std::set<QString> m_failedReplicas;
    std::optional<TimePoint> m_troubleSince;
    std::optional<Error> m_firstFailure;
    int m_rounds = 0;
    int m_roundsWithWork = 0;
    bool m_anyPassFinished = false;
};

} // namespace kc
