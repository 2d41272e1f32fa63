#include "core/hot/nodewatch.h"

#include "core/base/units.h"
#include "core/hot/callcounter.h"
#include "core/hot/echobudget.h"
#include "core/hot/monitorburst.h"
#include "core/redis/backoff.h"
#include "core/redis/features.h"
#include "core/redis/servererror.h"

#include <QDateTime>
#include <QObject>
#include <QRandomGenerator>

#include <ranges>

namespace kc {
namespace {

constexpr Seconds TickLength = 1s;
constexpr Seconds ShortestBurst = 2ms;
constexpr Seconds LongestBurst = 40ms;
constexpr int LeastBurstsPerSecond = 5;
constexpr size_t KeysCheckedForExistence = 20;

// The loop of bursts and ticks on one server.
class Sampler {
public:
    Sampler(const WatchedNode& node, Connection& connection, MonitorBursts& bursts, const CommandTable& commands,
            const WatchOptions& options, Guarded<NodeReport>& progress)
        : m_node(node)
        , m_connection(connection)
        , m_bursts(bursts)
        , m_counter(commands)
        , m_progress(progress)
        , m_pacer(options.pace, Pacer::Work::Monitoring, [&progress](const QString& reason) {
            progress.update([&](NodeReport& current) { current.waitReason = reason; });
        })
    {
        if (options.onlyKey)
            m_counter.keepOnly(options.onlyKey->database, options.onlyKey->name);
        else
            m_counter.keepOnly(connection.endpoint().database, std::nullopt);
    }

    Status runUntil(TimePoint deadline)
    {
        BackOff backOff;
        for (;;) {
            Status status = sampleUntil(deadline, backOff);
            if (status || !status.error().isTransient())
                return status;
            KC_TRY(backOff.reopen(m_connection, m_pacer, status.error()));
        }
    }

private:
    Status sampleUntil(TimePoint deadline, BackOff& backOff)
    {
        m_watched = 0s;
        KC_TRY(endTick());
        KC_TRY(observeMemory());
        while (now() < deadline) {
            if (m_pacer.needsLook())
                KC_TRY(m_pacer.look(m_connection));
            KC_TRY(burst());
            backOff.recovered(m_pacer);
            if (since(m_tickStart) >= TickLength)
                KC_TRY(endTick());
            KC_TRY(m_connection.control().sleepFor(std::min(m_pacer.timeUntilTurn(), deadline - now())));
        }
        return endTick();
    }

    Status observeMemory()
    {
        KC_LET(info, Info::read(m_connection));
        m_budget.observe(info, now());
        m_bursts.expectServer(std::string(info.text("run_id")));
        if (m_node.primaryPort) // roles can change while we watch
            m_counter.ignoreClientPort(info.isEmpty() ? *m_node.primaryPort : ServerState::from(info).primaryPort);
        return {};
    }

    Status burst()
    {
        KC_TRY(observeMemory());
        // Jitter keeps the bursts from falling in step with periodic traffic.
        const Seconds wanted = std::min(LongestBurst, m_pacer.share() * TickLength / LeastBurstsPerSecond)
            * (0.5 + QRandomGenerator::global()->generateDouble());
        const Seconds length = std::min(wanted, m_budget.longestBurst());
        if (length < ShortestBurst) {
            m_progress.update([&](NodeReport& progress) {
                ++progress.skippedBursts;
                progress.skipReason = m_budget.explain();
            });
            m_pacer.setObstacle(m_budget.explain());
            return m_connection.control().sleepFor(200ms);
        }
        m_pacer.setObstacle({});

        MonitorParser parser([this](const MonitorCall& call) { m_counter.count(call); });
        KC_LET(attached, m_bursts.run(length, [&](std::string_view bytes) { parser.feed(bytes); }));
        m_counter.endBurst();
        m_watched += attached;
        m_pacer.chargeFinished(attached);
        return {};
    }

    Result<CommandCounts> commandsServed()
    {
        KC_LET(info, Info::read(m_connection, {"commandstats"}));
        CommandCounts served;
        for (const auto& [name, value] : info.withPrefix("cmdstat_")) {
            const int64_t total = parseNumber(Info::part(value, "calls")).value_or(0);
            const std::string command = asciiLower(name);
            served[command] = total - std::exchange(m_commandTotals[command], total);
        }
        served["xread"] -= m_bursts.takeGuardCalls();
        served["exists"] -= std::exchange(m_existsCalls, 0);
        return served;
    }

    // EXISTS does not refresh a key. A user that may only watch is refused, and is not asked again.
    Status checkExistence(std::span<const KeyHeat> hottest, UseByKey& uses)
    {
        std::map<int, std::vector<KeyRef>> byDatabase;
        for (const KeyHeat& heat : hottest | std::views::take(m_mayCheckExistence ? KeysCheckedForExistence : 0))
            byDatabase[heat.key.database].push_back(heat.key);
        for (const auto& [database, keys] : byDatabase) {
            if (!m_connection.select(database))
                continue;
            Batch batch;
            for (const KeyRef& key : keys)
                batch.add({"EXISTS", key.name});
            KC_LET(replies, m_connection.exchange(batch));
            for (ReplyIterator next = replies.begin(); const KeyRef& key : keys) {
                const Reply reply = next.take();
                m_mayCheckExistence = m_mayCheckExistence && (!reply.isError() || reply.isRedirect());
                m_existsCalls += reply.isError() ? 0 : 1;
                uses[key].exists = reply.integer().transform([](int64_t count) { return count > 0; });
            }
        }
        return {};
    }

    Status endTick()
    {
        KC_LET(served, commandsServed());
        const TimePoint end = now();
        const TimePoint start = std::exchange(m_tickStart, end);
        const double share = std::min(1.0, std::exchange(m_watched, 0s) / (end - start));
        HotTick tick = m_counter.finishTick(served, std::max(share, 1e-6));
        if (share == 0)
            return {};

        tick.start = (start + m_toEpoch).time_since_epoch().count();
        tick.end = (end + m_toEpoch).time_since_epoch().count();
        tick.sampledSeconds = tick.end - tick.start;
        tick.keepHottest();
        for (KeyHeat& heat : tick.keys)
            heat.shard = m_node.shard;
        if (!m_node.shard.isEmpty())
            tick.shardCalls[m_node.shard] = tick.allCalls;

        UseByKey uses = m_counter.takeUses();
        const Status checked = checkExistence(tick.keys, uses);
        const QString overlong = overlongKeysNote();
        m_progress.update([&](NodeReport& progress) {
            progress.ticks.push_back(std::move(tick));
            progress.uses.push_back(std::move(uses));
            progress.watchedShare = share;
            if (m_counter.overlongKeys() > 0 && !progress.notes.contains(overlong))
                progress.notes << overlong;
        });
        return checked;
    }

    const WatchedNode& m_node;
    Connection& m_connection;
    MonitorBursts& m_bursts;
    CallCounter m_counter;
    Guarded<NodeReport>& m_progress;
    Pacer m_pacer;
    EchoBudget m_budget;
    CommandCounts m_commandTotals;
    int64_t m_existsCalls = 0;
    bool m_mayCheckExistence = true;
    TimePoint m_tickStart;
    Seconds m_watched{};
    Seconds m_toEpoch = std::chrono::milliseconds(QDateTime::currentMSecsSinceEpoch()) - now().time_since_epoch();
};

} // namespace

QString overlongKeysNote()
{
    return QObject::tr("Keys with names over %1 are not counted.").arg(formatBytes(MonitorParser::LongestArgument));
}

Status watchNode(const WatchedNode& node, const WatchOptions& options, Guarded<NodeReport>& report, JobControl& control)
{
    const auto note = [&](const QString& text) { report.update([&](NodeReport& current) { current.notes << text; }); };
    Connection connection(node.endpoint, control);
    KC_TRY(connection.open());
    KC_TRY(connection.prefetch({{"CLIENT", "SETNAME", "keycleave"}, {"INFO", "default"}, {"COMMAND"}}));
    KC_TRY(connection.enable({"CLIENT", "SETNAME", "keycleave"}));
    KC_LET(info, Info::read(connection));
    if (info.isEmpty())
        note(
            QObject::tr("INFO is not available, so rates are scaled by time alone and may be too low, and the server's "
                        "free memory is not checked."));

    KC_LET(listed, CommandTable::read(connection));
    const CommandTable commands = listed.value_or(CommandTable::builtIn());
    if (!listed)
        note(QObject::tr("COMMAND is not available, so only the common commands are counted."));

    if (node.slot && node.primaryPort) { // for the guard's XREAD, should this be or become a replica
        KC_LET(mayRead, connection.enable({"READONLY"}));
        if (!mayRead && node.primaryPort != 0)
            return fail(readOnlyRefused());
    }
    MonitorBursts bursts(connection, node.slot ? unusedKeyIn(*node.slot) : std::string(UnusedKey));
    bursts.expectServer(std::string(info.text("run_id")));
    KC_LET(guarded, bursts.tryGuard());
    if (!guarded)
        KC_TRY(bursts.checkOffered()); // or there is nothing to consent to
    if (!guarded && !options.mayRunUnguarded)
        return fail(
            Error::Kind::NeedsConsent,
            QObject::tr("This server does not allow CLIENT ID, CLIENT KILL and XREAD, so it cannot end each MONITOR "
                        "burst by itself. If this computer sleeps or loses its network during a burst, the "
                        "server's memory fills until keys are evicted or writes fail."));

    Sampler sampler(node, connection, bursts, commands, options, report);
    return sampler.runUntil(now() + options.duration.value_or(Seconds(1e12)));
}

} // namespace kc
