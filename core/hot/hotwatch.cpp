#include "core/hot/hotwatch.h"

#include "core/hot/tickmerger.h"
#include "core/topology/discovery.h"

#include <QDateTime>
#include <QRandomGenerator>

#include <set>

namespace kc {
namespace {

constexpr auto PollInterval = 20ms;
constexpr auto SurveyInterval = 15s;
constexpr auto RetryInterval = 1s;
constexpr auto PatienceAmongOthers = 2s; // the next survey starts it again

// One node's watch, on its own thread.
struct Watcher {
    Watcher(const WatchedNode& node, const WatchOptions& options)
        : shard(node.shard)
        , job([=, this](JobControl& control) { status = watchNode(node, options, report, control); })
    {
    }

    QString shard;
    Guarded<NodeReport> report;
    Status status; // once the job is done
    Job job;
};

// Keeps a watcher on every node while nodes come, go and change roles.
class Coordinator {
public:
    Coordinator(const Endpoint& endpoint, const WatchOptions& options, Guarded<WatchProgress>& progress,
                JobControl& control)
        : m_endpoint(endpoint)
        , m_options(options)
        , m_progress(progress)
        , m_control(control)
    {
    }

    Status run(const Deployment* known)
    {
        m_uses = *m_progress.get().uses;
        Status status = watch(known);
        for (const auto& [name, watcher] : m_watchers)
            watcher->job.control().stop();
        for (const auto& [name, watcher] : m_watchers)
            watcher->job.waitFor(1s);
        collect(true);
        return status;
    }

private:
    Status watch(const Deployment* known)
    {
        KC_LET(deployment, known ? *known : discover(m_endpoint, m_control));
        m_deployment = std::move(deployment);
        m_progress.update([&](WatchProgress& progress) { progress.gaps = m_deployment.gaps; });
        m_deadline = now() + m_options.duration.value_or(Seconds(1e12));
        startWatchers();
        for (TimePoint lastAlive = now();;) {
            KC_TRY(m_control.sleepFor(PollInterval));
            KC_TRY(reap());
            collect(false);
            const bool isAlone = m_deployment.kind == Deployment::Kind::Single && m_deployment.nodeCount() == 1;
            const bool mayRecover =
                m_hasSampled && !isAlone && since(lastAlive) < 2 * m_endpoint.patience && now() < m_deadline;
            if (!m_watchers.empty())
                lastAlive = now();
            else if (m_hasFinished || (!mayRecover && !m_failure))
                return {};
            else if (!mayRecover)
                return fail(*m_failure);
            if (now() >= m_nextSurvey && now() + RetryInterval < m_deadline)
                survey();
        }
    }

    void survey()
    {
        if (Result<Deployment> found = rediscover(m_endpoint, m_deployment, m_control))
            m_deployment = std::move(*found);
        startWatchers();
    }

    void startWatchers()
    {
        m_nextSurvey = now() + SurveyInterval;
        for (const Shard& shard : m_deployment.shards) {
            if (m_options.onlyKey ? !shard.owned[slotOf(m_options.onlyKey->name)] : shard.owned.none())
                continue;
            startWatcher(shard, shard.primary);
            for (const Node& replica : shard.replicas) {
                if (!replica.isKnownDown)
                    startWatcher(shard, replica);
            }
        }
    }

    void startWatcher(const Shard& shard, const Node& node)
    {
        WatchedNode target{node.endpoint, m_deployment.isCluster() ? shard.primary.name : QString()};
        if (const auto running = m_watchers.find(node.name); running != m_watchers.end()) {
            if (running->second->shard == target.shard)
                return;
            m_watchers.erase(running);
        }
        if (m_refused.contains(node.name))
            return;
        if (!node.state) {
            noteFailure(node.name, node.state.error());
            return;
        }
        if (m_deployment.isCluster()) {
            const std::vector<size_t> owned = slotsIn(shard.owned);
            target.slot = owned[QRandomGenerator::global()->generate() % owned.size()];
        }
        if (m_deployment.nodeCount() > 1) {
            target.primaryPort = &node == &shard.primary ? 0 : shard.primary.name.section(u':', -1).toUShort();
            target.endpoint.patience = PatienceAmongOthers;
        }
        WatchOptions options = m_options;
        options.duration = m_deadline - now();
        m_watchers[node.name] = std::make_unique<Watcher>(target, options);
        m_merger.setExpected(node.name, true);
    }

    Status reap()
    {
        for (auto entry = m_watchers.begin(); entry != m_watchers.end();) {
            const auto& [name, watcher] = *entry;
            if (!watcher->job.isDone()) {
                ++entry;
                continue;
            }
            takeReport(name, *watcher);
            m_merger.setExpected(name, false);
            if (watcher->status)
                m_hasFinished = true;
            else if (watcher->status.error().kind == Error::Kind::NeedsConsent)
                return watcher->status;
            else if (watcher->status.error().kind == Error::Kind::Changed)
                m_mustResume = true;
            else
                noteFailure(name, watcher->status.error());
            entry = m_watchers.erase(entry);
        }
        if (std::exchange(m_mustResume, false) && now() < m_deadline) // only the guard's slot moved
            survey();
        return {};
    }

    void noteFailure(const QString& name, const Error& error)
    {
        m_failure = {error.kind, m_deployment.explain({name}, error)};
        if (error.isTransient() || error.kind == Error::Kind::Lost)
            m_nextSurvey = std::min<TimePoint>(m_nextSurvey, now() + RetryInterval * (m_named.contains(name) ? 5 : 1));
        else
            m_refused.insert(name);
        if (m_deployment.nodeCount() > 1 && m_named.insert(name).second)
            m_progress.update([&](WatchProgress& progress) { progress.gaps << m_failure->message; });
    }

    NodeReport takeReport(const QString& name, Watcher& watcher)
    {
        NodeReport report = watcher.report.update([](NodeReport& current) {
            NodeReport taken = current;
            current.ticks.clear();
            current.uses.clear();
            current.skippedBursts = 0;
            return taken;
        });
        for (HotTick& tick : report.ticks) {
            m_merger.add(name, std::move(tick));
            m_hasSampled = true;
        }
        for (UseByKey& uses : report.uses)
            m_uses.add(std::move(uses));
        m_progress.update([&](WatchProgress& progress) {
            progress.skippedBursts += report.skippedBursts;
            if (!report.skipReason.isEmpty())
                progress.skipReason = labelled(name, report.skipReason);
            progress.notes << report.notes;
            progress.notes.removeDuplicates();
        });
        if (report.skippedBursts > 0 && report.watchedShare == 0 && m_deployment.nodeCount() > 1
            && m_named.insert(name).second)
            m_progress.update([&](WatchProgress& progress) { progress.gaps << labelled(name, report.skipReason); });
        return report;
    }

    void collect(bool isLast)
    {
        QString waitReason;
        std::optional<double> leastShare;
        for (const auto& [name, watcher] : m_watchers) {
            const NodeReport report = takeReport(name, *watcher);
            leastShare = std::min(leastShare.value_or(1), report.watchedShare);
            if (waitReason.isEmpty() && !report.waitReason.isEmpty())
                waitReason = labelled(name, report.waitReason);
        }
        const double time = static_cast<double>(QDateTime::currentMSecsSinceEpoch()) / 1000;
        std::optional<HotTimeline> timeline;
        if (std::optional<HotTick> tick = m_merger.take(time, isLast)) {
            timeline = m_progress.get().timeline;
            timeline->add(std::move(*tick));
        }
        const auto uses = timeline ? std::make_shared<KeyUses>(m_uses) : nullptr;
        m_progress.update([&](WatchProgress& progress) {
            if (timeline) {
                progress.timeline = std::move(*timeline);
                progress.uses = uses;
            }
            progress.waitReason = waitReason;
            progress.watchedShare = leastShare.value_or(progress.watchedShare);
            progress.nodesWatched = m_watchers.size();
        });
    }

    QString labelled(const QString& name, const QString& text) const
    {
        return m_deployment.explain({name}, {Error::Kind::Other, text});
    }

    const Endpoint& m_endpoint;
    const WatchOptions& m_options;
    Guarded<WatchProgress>& m_progress;
    JobControl& m_control;
    Deployment m_deployment;
    std::map<QString, std::unique_ptr<Watcher>> m_watchers;
    std::set<QString> m_refused;
    std::set<QString> m_named; // in a gap
    TickMerger m_merger;
    KeyUses m_uses;
    TimePoint m_deadline;
    TimePoint m_nextSurvey;
    std::optional<Error> m_failure;
    bool m_hasSampled = false;
    bool m_hasFinished = false;
    bool m_mustResume = false;
};

} // namespace

HotWatch::HotWatch(Endpoint endpoint, WatchOptions options, const WatchProgress& earlier)
    : m_endpoint(std::move(endpoint))
    , m_options(std::move(options))
{
    m_progress.update([&](WatchProgress& progress) {
        progress.timeline = earlier.timeline;
        progress.uses = earlier.uses;
    });
}

void HotWatch::run(JobControl& control, const Deployment* known)
{
    const Status status = Coordinator(m_endpoint, m_options, m_progress, control).run(known);
    m_progress.update([&](WatchProgress& progress) {
        if (!status) {
            progress.error = status.error();
            progress.gaps.removeAll(status.error().message);
        }
        progress.waitReason.clear();
        progress.ended = true;
    });
}

} // namespace kc
