#pragma once

#include "core/scan/readsession.h"
#include "core/scan/scanmeter.h"
#include "core/scan/scanoptions.h"

namespace kc {

// What all the passes of a scan share.
struct ScanContext {
    const ScanOptions& options;
    Ledger& ledger;
    ScanMeter& meter;
    JobControl& control;
    std::atomic<int64_t> deniedKeys = 0;
};

// Goes once over the keys that one node holds in some slots, and records them in the ledger.
class ShardPass {
public:
    struct Plan {
        const Deployment* deployment = nullptr;
        const Shard* shard = nullptr;
        Node node;
        SlotSet scope;
        KeyProber::Depth depth = KeyProber::Depth::Suspects;
        SourceId source = 0;
        std::optional<std::vector<KeyId>> knownKeys; // to ask about, instead of listing the node's
        bool isReplica() const { return node.name != shard->primary.name; }
    };

    ShardPass(ScanContext& context, Plan plan);

    void run();

    const Plan& plan() const { return m_plan; }
    const Status& status() const { return m_status; }
    const SlotSet& redirected() const { return m_redirected; }
    bool hasConnected() const { return m_hasConnected; }
    bool hasRecordedKeys() const { return m_hasRecordedKeys; }

private:
    Status scanNode();
    Status checkFeatures(ReadSession& session);
    Status awaitCatchUp(ReadSession& session);
    Status listDatabases(ReadSession& session);
    Status listDatabase(ReadSession& session, int database, int64_t keys);
    Status walkDoubtfulKeys(ReadSession& session, int database, const std::vector<Probe>& doubtful);
    Status askAboutKnownKeys(ReadSession& session);
    void record(int database, std::span<const Probe> probes);

    ScanContext& m_context;
    Plan m_plan;
    Status m_status;
    SlotSet m_redirected;
    bool m_hasConnected = false;
    bool m_hasRecordedKeys = false;
};

} // namespace kc
