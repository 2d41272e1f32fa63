#include "core/hot/hotwatch.h"

#include "core/base/units.h"
#include "core/hot/callcounter.h"
#include "core/hot/echobudget.h"
#include "core/hot/monitorburst.h"
#include "core/redis/backoff.h"

#include <QDateTime>
#include <QObject>
#include <QRandomGenerator>

namespace kc {
namespace {

constexpr Seconds TickLength = 1s;
constexpr Seconds ShortestBurst = 2ms;
constexpr Seconds LongestBurst = 40ms;
constexpr int LeastBurstsPerSecond = 5;

// The loop of bursts and ticks on one server.
class Sampler {
public:
    Sampler(Connection& connection, MonitorBursts& bursts, const CommandTable& commands, Pace pace,
            Guarded<WatchProgress>& progress)
        : m_connection(connection)
        , m_bursts(bursts)
        , m_counter(commands)
        , m_progress(progress)
        , m_pacer(pace, Pacer::Work::Monitoring, [&progress](const QString& reason) {
            progress.update([&](WatchProgress& current) { current.waitReason = reason; });
        })
    {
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
            m_progress.update([&](WatchProgress& progress) {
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
        return served;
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
        if (const auto database = m_connection.endpoint().database)
            std::erase_if(tick.keys, [&](const KeyHeat& heat) { return heat.key.database != *database; });
        HotTimeline timeline = m_progress.get().timeline;
        timeline.add(std::move(tick));

        const QString overlong =
            QObject::tr("Keys with names over %1 are not counted.").arg(formatBytes(MonitorParser::LongestArgument));
        m_progress.update([&](WatchProgress& progress) {
            progress.timeline = std::move(timeline);
            progress.watchedShare = share;
            if (m_counter.overlongKeys() > 0 && !progress.notes.contains(overlong))
                progress.notes << overlong;
        });
        return {};
    }

    Connection& m_connection;
    MonitorBursts& m_bursts;
    CallCounter m_counter;
    Guarded<WatchProgress>& m_progress;
    Pacer m_pacer;
    EchoBudget m_budget;
    CommandCounts m_commandTotals;
    TimePoint m_tickStart;
    Seconds m_watched{};
    Seconds m_toEpoch = std::chrono::milliseconds(QDateTime::currentMSecsSinceEpoch()) - now().time_since_epoch();
};

} // namespace

HotWatch::HotWatch(Endpoint endpoint, WatchOptions options, HotTimeline earlier)
    : m_endpoint(std::move(endpoint))
    , m_options(options)
{
    m_progress.update([&](WatchProgress& progress) { progress.timeline = std::move(earlier); });
}

void HotWatch::run(JobControl& control)
{
    const Status status = watch(control);
    m_progress.update([&](WatchProgress& progress) {
        if (!status)
            progress.error = status.error();
        progress.waitReason.clear();
        progress.ended = true;
    });
}

Status HotWatch::watch(JobControl& control)
{
    const auto note = [this](const QString& text) {
        m_progress.update([&](WatchProgress& progress) { progress.notes << text; });
    };
    Connection connection(m_endpoint, control);
    KC_TRY(connection.open());
    KC_TRY(connection.enable({"CLIENT", "SETNAME", "keycleave"}));
    KC_LET(info, Info::read(connection));
    if (info.isEmpty())
        note(
            QObject::tr("INFO is not available, so rates are scaled by time alone and may be too low, and the server's "
                        "free memory is not checked."));

    KC_LET(listed, connection.attempt({"COMMAND"}));
    const bool hasTable = listed && listed->front().size() > 0;
    const CommandTable commands = hasTable ? CommandTable::fromReply(listed->front()) : CommandTable::builtIn();
    if (!hasTable)
        note(QObject::tr("COMMAND is not available, so only the common commands are counted."));

    MonitorBursts bursts(connection);
    KC_LET(guarded, bursts.tryGuard());
    if (!guarded && !m_options.mayRunUnguarded)
        return fail(
            Error::Kind::NeedsConsent,
            QObject::tr("This server does not allow CLIENT ID, CLIENT KILL and XREAD, so it cannot end each MONITOR "
                        "burst by itself. If this computer sleeps or loses its network during a burst, the "
                        "server's memory fills until keys are evicted or writes fail."));

    Sampler sampler(connection, bursts, commands, m_options.pace, m_progress);
    return sampler.runUntil(now() + m_options.duration.value_or(Seconds(1e12)));
}

} // namespace kc
