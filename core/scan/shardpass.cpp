#include "core/scan/shardpass.h"

#include "core/redis/servererror.h"
#include "core/scan/keycursor.h"
#include "core/scan/keywalk.h"

#include <QObject>

namespace kc {
namespace {

// Enough keys in hand to keep the server fed, and few enough that they are still in its cache when we ask.
constexpr size_t KeysInHand = 1000;
constexpr auto LongestCatchUp = 2s;
constexpr auto TimePerPage = 700us; // to list and size it, on a fast server

// Its length does not settle whether it is big, and a sample must not.
bool isDoubtful(const Probe& probe, const Thresholds& thresholds)
{
    const KeyFacts& key = probe.facts;
    return probe.finished && !key.gone && key.accuracy == Accuracy::Sampled && isCollection(key.type) && key.length > 0
        && thresholds.severityByLength(key) == Severity::None;
}

} // namespace

ShardPass::ShardPass(ScanContext& context, Plan plan)
    : m_context(context)
    , m_plan(std::move(plan))
{
}

void ShardPass::run()
{
    m_status = scanNode();
}

Status ShardPass::scanNode()
{
    const Node& node = m_plan.node;
    if (!node.state)
        return fail(node.state.error());
    const QString label = m_plan.deployment->nodeCount() > 1 ? node.name : QString();
    const auto onReason = [&](const QString& reason) { m_context.meter.setWaitReason(label, reason); };
    const auto clearReason = qScopeGuard([&] { onReason({}); });
    KC_LET(session, ReadSession::open(node, *m_plan.shard, m_context.options.pace, m_context.control, onReason));
    m_hasConnected = true;
    KC_TRY(checkFeatures(*session));
    KC_TRY(awaitCatchUp(*session));
    session->pipeline().setAsking((m_plan.scope & m_plan.shard->importing).any());
    KC_TRY(m_plan.knownKeys ? askAboutKnownKeys(*session) : listDatabases(*session));
    if (!m_plan.isReplica())
        return {};
    // A replica empties itself before it loads a new copy, which would have ended the listing early.
    KC_TRY(session->refreshServerState());
    if (!session->server().isLinkUp)
        return fail(Error::Kind::Unavailable, QObject::tr("This replica has lost its primary."));
    return {};
}

Status ShardPass::checkFeatures(ReadSession& session)
{
    const Features& features = session.features();
    const ServerState& server = session.server();
    if (!features.memoryUsage || server.runId.empty()) { // perhaps a proxy, which would hang up on the pipeline
        KC_LET(page, session.connection().attempt({"SCAN", "0", "COUNT", "1"}));
        if (!page)
            return fail(scanRefused());
    }
    if (!features.memoryUsage && !features.noTouch && server.evictsByUse() && !m_plan.isReplica()
        && !m_context.options.mayRefreshKeys)
        return fail(
            Error::Kind::NeedsConsent,
            QObject::tr("MEMORY USAGE is not available, so the scan must ask every key for its length. On this "
                        "server that makes every key look recently used, and %1 would then evict the wrong ones "
                        "for a while.")
                .arg(server.evictionPolicy));
    if (!features.memoryUsage)
        m_context.meter.addNote(QObject::tr("MEMORY USAGE is not available. Big keys are found by their length: sizes "
                                            "of strings are modelled, and those of collections unknown."));
    if (server.runId.empty())
        m_context.meter.addNote(QObject::tr("INFO is not available, so the server's memory and load are unknown."));
    return {};
}

// What the primary held at the survey must be on its replica before the listing starts.
Status ShardPass::awaitCatchUp(ReadSession& session)
{
    const Result<ServerState>& primary = m_plan.shard->primary.state;
    if (!m_plan.isReplica() || !primary)
        return {};
    for (const TimePoint start = now(); session.server().replicationOffset < primary->replicationOffset;) {
        if (since(start) > LongestCatchUp)
            return fail(Error::Kind::Unavailable, QObject::tr("This replica lags behind its primary."));
        KC_TRY(m_context.control.sleepFor(20ms));
        KC_TRY(session.refreshServerState());
    }
    // Offsets do not show a replica that evicts by itself, or was written to.
    if (std::abs(session.server().keyCount() - primary->keyCount()) > primary->keyCount() / 20 + 100)
        return fail(Error::Kind::Other, QObject::tr("This replica holds other keys than its primary."));
    return {};
}

Status ShardPass::listDatabases(ReadSession& session)
{
    std::map<int, DatabaseSize> databases = session.server().databases;
    if (const auto chosen = m_plan.node.endpoint.database)
        databases = {{*chosen, databases[*chosen]}};
    else if (session.server().hidesDatabases && !m_plan.deployment->isCluster())
        m_context.meter.addGap(
            QObject::tr("Without INFO and SELECT, only database 0 can be seen. If it is the only one, "
                        "end the address with /0."));
    for (const auto& [database, size] : databases) {
        Status selected = database > MaxDatabase
            ? fail(Error::Kind::Denied, QObject::tr("Databases above %1 are not scanned.").arg(MaxDatabase))
            : session.select(database);
        if (selected)
            KC_TRY(listDatabase(session, database, size.keys));
        else if (selected.error().kind == Error::Kind::Denied)
            m_context.meter.addGap(selected.error().message);
        else
            return selected;
    }
    return {};
}

Status ShardPass::listDatabase(ReadSession& session, int database, int64_t keys)
{
    const ScanOptions& options = m_context.options;
    const bool isCluster = m_plan.deployment->isCluster();
    std::vector<Probe> doubtful;
    KeyProber prober(
        session.features(), options.thresholds, session.model(), {m_plan.depth}, [&](std::span<Probe> probes) {
            record(database, probes);
            std::ranges::copy_if(probes, std::back_inserter(doubtful),
                                 [&](const Probe& probe) { return isDoubtful(probe, options.thresholds); });
        });

    const bool isUnderstood = !session.server().runId.empty() && session.server().isClusterNode == isCluster;
    int64_t outOfScope = 0;
    KeyCursor cursor(
        {options.match, isUnderstood ? keys : 0,
         isCluster ? std::optional(m_plan.shard->owned | m_plan.shard->importing) : std::nullopt, m_plan.scope,
         1 + static_cast<size_t>(session.connection().roundTrip() / TimePerPage)},
        [&](std::string_view name) {
            if (!isCluster || m_plan.scope[slotOf(name)])
                prober.add({.name = std::string(name)});
            else
                ++outOfScope;
        },
        [&](int64_t passedOver) { m_context.meter.advance(passedOver + std::exchange(outOfScope, 0)); });

    Pipeline& pipeline = session.pipeline();
    KC_TRY(pipeline.run([&]() -> std::optional<Request> {
        if (m_context.ledger.hasFailed())
            return std::nullopt;
        auto page = prober.waiting() < KeysInHand ? cursor.nextRequest(pipeline.slice()) : std::nullopt;
        return page ? std::move(page) : prober.nextRequest(pipeline.slice());
    }));
    KC_TRY(m_context.ledger.access().status());
    return walkDoubtfulKeys(session, database, doubtful);
}

Status ShardPass::walkDoubtfulKeys(ReadSession& session, int database, const std::vector<Probe>& doubtful)
{
    for (const Probe& probe : doubtful) {
        const Result<KeyFacts> walked = walkKey(session.pipeline(), session.model(), probe.name, probe.facts);
        if (walked && !walked->gone)
            m_context.ledger.access().put(database, probe.name, *walked, m_plan.source);
        else if (!walked && !session.connection().isOpen())
            return fail(walked.error());
        KC_TRY(m_context.control.checkStop());
    }
    return {};
}

Status ShardPass::askAboutKnownKeys(ReadSession& session)
{
    // The keys of one database lie together, so each round of this loop serves one of them.
    for (std::span<const KeyId> rest = *m_plan.knownKeys; !rest.empty();) {
        const int database = m_context.ledger.access().keys().database(rest[0]);
        KC_TRY(session.select(database));
        const auto size = session.server().databases.find(database);
        const bool nothingExpires = size != session.server().databases.end() && size->second.expiring == 0;
        KeyProber prober(session.features(), m_context.options.thresholds, session.model(),
                         {KeyProber::Depth::Everything, nothingExpires},
                         [&](std::span<Probe> probes) { record(database, probes); });
        const auto refill = [&] {
            const Ledger::Access ledger = m_context.ledger.access();
            const KeyTable& keys = ledger.keys();
            int64_t passedOver = 0;
            for (size_t added = 0; !rest.empty() && keys.database(rest[0]) == database && added < KeysInHand;
                 rest = rest.subspan(1)) {
                const KeyFacts key = keys.facts(rest[0]);
                const bool lacksLength = key.length < 0 && session.features().noTouch && key.type < KeyType::Other;
                if (!key.gone && key.bytes >= 0 && (key.type == KeyType::Unknown || lacksLength)) {
                    prober.add({.name = std::string(keys.name(rest[0])), .facts = key, .id = rest[0]});
                    ++added;
                } else {
                    ++passedOver;
                }
            }
            m_context.meter.advance(passedOver);
        };
        KC_TRY(session.pipeline().run([&] {
            if (prober.waiting() < KeysInHand)
                refill();
            return prober.nextRequest(session.pipeline().slice());
        }));
    }
    return {};
}

void ShardPass::record(int database, std::span<const Probe> probes)
{
    int64_t finished = 0;
    Ledger::Access ledger = m_context.ledger.access();
    for (const Probe& probe : probes) {
        if (probe.finished && !probe.id)
            ledger.prefetch(database, probe.name);
    }
    for (const Probe& probe : probes) {
        if (!probe.finished)
            continue;
        ++finished;
        if (probe.redirected && m_plan.deployment->isCluster()) {
            m_redirected.set(slotOf(probe.name));
        } else if (probe.id) {
            ledger.setFacts(*probe.id, probe.facts);
        } else if (!probe.facts.gone) { // from this node; another may just have recorded it
            if (probe.denied && !ledger.find(database, probe.name))
                ++m_context.deniedKeys;
            ledger.put(database, probe.name, probe.facts, m_plan.source);
        }
    }
    m_hasRecordedKeys = m_hasRecordedKeys || finished > 0;
    m_context.meter.advance(finished);
}

} // namespace kc
