#include "core/scan/scanphase.h"

#include "core/base/parallel.h"
#include "core/base/units.h"
#include "core/topology/discovery.h"

#include <QObject>

namespace kc {
namespace {

using Phase = ScanProgress::Phase;

constexpr int MostRoundsWithWork = 20;
constexpr auto PatienceWithAReplica = 2s; // another node can take over
constexpr auto RetryPause = 500ms;

int64_t keysOn(const Node& node)
{
    if (!node.state || !node.endpoint.database)
        return node.state ? node.state->keyCount() : 0;
    const auto size = node.state->databases.find(*node.endpoint.database);
    return size == node.state->databases.end() ? 0 : size->second.keys;
}

} // namespace

ScanPhase::ScanPhase(ScanContext& context, const Endpoint& endpoint, Deployment& deployment, SlotSet& abandoned,
                     Phase phase)
    : m_context(context)
    , m_endpoint(endpoint)
    , m_deployment(deployment)
    , m_phase(phase)
    , m_everReached(phase == Phase::Details ? SlotSet().set() : SlotSet())
    , m_abandoned(abandoned)
{
    m_tracker.abandon(abandoned);
}

Status ScanPhase::run()
{
    while (m_tracker.pending().any()) {
        if (m_roundsWithWork == MostRoundsWithWork)
            abandon(m_tracker.pending(),
                    QObject::tr("Nodes kept restarting or slots kept moving, so %1 of the keys may be missing.")
                        .arg(formatShare(shareOf(m_tracker.pending()))));
        else
            KC_TRY(runRound());
    }
    if (m_firstFailure && !m_anyPassFinished && m_deployment.shards.size() > 1)
        return fail(m_firstFailure->kind, QObject::tr("No shard could be scanned."));
    return {};
}

Status ScanPhase::runRound()
{
    std::vector<ShardPass> passes = planRound();
    forEachAtOnce(passes.size(), [&](size_t i) { passes[i].run(); });
    KC_TRY(m_context.control.checkStop());

    SlotSet failed;
    SlotSet redirected;
    for (const ShardPass& pass : passes) {
        m_everReached |= pass.hasConnected() ? pass.plan().scope : SlotSet();
        m_anyPassFinished = m_anyPassFinished || pass.status();
        failed |= pass.status() ? SlotSet() : pass.plan().scope;
        redirected |= pass.redirected();
    }
    const bool didWork = failed.none() || std::ranges::any_of(passes, &ShardPass::hasRecordedKeys);
    m_roundsWithWork += didWork ? 1 : 0;
    if (didWork || !m_troubleSince)
        m_troubleSince = now();
    for (const ShardPass& pass : passes)
        KC_TRY(handleFailure(pass));
    if ((failed & m_tracker.pending()).any())
        KC_TRY(m_context.control.sleepFor(didWork ? 0ms : RetryPause));

    const Result<Deployment> after = rediscover(m_endpoint, m_deployment, m_context.control);
    KC_TRY(m_context.control.checkStop());
    if (!after && m_deployment.isCluster() && failed.none())
        m_context.meter.addGap(QObject::tr("Whether slots moved could not be checked. %1").arg(after.error().message));
    const SlotSet settled = m_tracker.finishRound(m_deployment, after.value_or(m_deployment), failed, redirected);

    // Keys that an earlier pass saw and this one did not are gone.
    const bool hasListedAgain =
        !passes.empty() && !passes[0].plan().knownKeys && (m_rounds > 0 || m_phase == Phase::Details);
    if (hasListedAgain && settled.any())
        m_context.ledger.access().dropOlder(settled, passes[0].plan().source);
    ++m_rounds;
    if (after) {
        m_deployment = *after;
        m_context.meter.update(
            [&](ScanProgress& progress) { progress.deployment = std::make_shared<Deployment>(*after); });
    }
    return {};
}

std::vector<ShardPass> ScanPhase::planRound()
{
    const bool sizesOnly = m_phase == Phase::Sizing && m_context.options.plan != ScanPlan::OnePass;
    std::vector<ShardPass::Plan> plans;
    for (const Shard& shard : m_deployment.shards) {
        if (m_tracker.scopeOf(shard).none())
            continue;
        ShardPass::Plan& plan = plans.emplace_back(&m_deployment, &shard, chooseNode(shard), m_tracker.scopeOf(shard));
        plan.depth = sizesOnly ? KeyProber::Depth::Suspects : KeyProber::Depth::Everything;
        if (plan.node.state)
            plan.source =
                m_context.ledger.access().addSource(m_deployment.isCluster() ? shard.primary.name : QString());
        else
            plan.source = m_context.ledger.access().nextSource();
        if (plan.isReplica())
            plan.node.endpoint.patience = std::min<Seconds>(plan.node.endpoint.patience, PatienceWithAReplica);
    }
    if (m_phase == Phase::Details && m_rounds == 0 && !m_context.ledger.access().keys().spill())
        shareOutKnownKeys(plans);
    beginRound(plans);
    std::vector<ShardPass> passes;
    for (ShardPass::Plan& plan : plans)
        passes.emplace_back(m_context, std::move(plan));
    return passes;
}

Node ScanPhase::chooseNode(const Shard& shard) const
{
    const auto isUsable = [&](const Node& node) {
        return shard.isHealthy(node) && !m_failedReplicas.contains(node.name);
    };
    const auto replica = std::ranges::find_if(shard.replicas, isUsable);
    const bool prefersPrimary = m_tracker.needsPrimary(shard) && shard.primary.state;
    return replica == shard.replicas.end() || prefersPrimary ? shard.primary : *replica;
}

void ScanPhase::shareOutKnownKeys(std::vector<ShardPass::Plan>& plans) const
{
    std::vector<std::vector<KeyId>*> bySlot(SlotCount);
    for (ShardPass::Plan& plan : plans) {
        plan.knownKeys.emplace();
        for (const size_t slot : slotsIn(plan.scope))
            bySlot[slot] = &*plan.knownKeys;
    }
    const Ledger::Access ledger = m_context.ledger.access();
    for (KeyId id = 0; id < ledger.keys().size(); ++id) {
        if (auto* known = bySlot[m_deployment.isCluster() ? slotOf(ledger.keys().name(id)) : 0])
            known->push_back(id);
    }
}

void ScanPhase::beginRound(const std::vector<ShardPass::Plan>& plans)
{
    int64_t expected = 0;
    SlotSet reachable;
    for (const ShardPass::Plan& plan : plans) {
        expected += plan.knownKeys ? std::ssize(*plan.knownKeys) : keysOn(plan.node);
        reachable |= plan.node.state ? plan.scope : SlotSet();
    }
    if (m_phase == Phase::Sizing && m_rounds == 0 && m_context.options.match.empty())
        m_context.ledger.access().expect(expected);
    m_context.meter.beginRound(m_phase, expected, shareOf(~m_tracker.pending() & ~m_abandoned), shareOf(reachable));
    m_context.meter.update([&](ScanProgress& progress) {
        progress.isRepeating = m_rounds > 0;
        if (m_phase == Phase::Sizing && (m_rounds == 0 || plans.size() == m_deployment.shards.size()))
            progress.replicasRead = std::ranges::count_if(plans, &ShardPass::Plan::isReplica);
    });
    m_context.meter.setWaitReason({}, {});
}

Status ScanPhase::handleFailure(const ShardPass& pass)
{
    if (pass.status())
        return {};
    const Error& error = pass.status().error();
    const ShardPass::Plan& plan = pass.plan();
    const QString message = m_deployment.explain(plan.node, error);
    if (error.kind == Error::Kind::NeedsConsent || !m_context.ledger.access().status())
        return fail(error);
    if (plan.isReplica()) {
        if (error.kind != Error::Kind::Restarted)
            m_failedReplicas.insert(plan.node.name);
    } else if (isWorthRetrying(pass)) {
        m_context.meter.setWaitReason({}, QObject::tr("Trying again. %1").arg(message));
    } else if (m_deployment.shards.size() == 1) {
        return fail(error.kind, message);
    } else {
        m_firstFailure = m_firstFailure.value_or(error);
        abandon(plan.scope, message);
    }
    return {};
}

bool ScanPhase::isWorthRetrying(const ShardPass& pass) const
{
    const Error& error = pass.status().error();

    const Seconds trouble = since(*m_troubleSince);
    // A failover takes the cluster's node timeout, 15 s by default, and then an election.
    if (pass.plan().shard->mayFailOver && (error.isTransient() || error.kind == Error::Kind::Lost))
        return trouble < 2 * m_endpoint.patience;
    const bool wasReached = (pass.plan().scope & m_everReached).any();
    return (error.kind == Error::Kind::Restarted || (error.isTransient() && wasReached))
        && trouble < m_endpoint.patience;
}

void ScanPhase::abandon(const SlotSet& lost, const QString& why)
{
    m_abandoned |= lost;
    m_context.meter.addGap(why);
    m_tracker.abandon(lost);
}

} // namespace kc
