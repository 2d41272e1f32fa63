#include "core/redis/pacer.h"

#include "core/base/units.h"

#include <QObject>

namespace kc {
namespace {

// A saturated server loses up to twice this, as we cannot time all that we cost it, and so keeps about 90%.
constexpr double LeastCommandShare = 0.05;
// MONITOR costs about 60% while it lasts, so this leaves over 95%.
constexpr double LeastMonitorShare = 0.035;
constexpr double MostMonitorShare = 0.8;

constexpr double IdleLoad = 0.04;
constexpr double HeavyLoad = 0.5;

constexpr auto QuietSpell = 15ms;
constexpr auto GlanceInterval = 25ms;
constexpr auto LookInterval = 400ms;

// For a server that reports commands but not CPU time: about what a call that is not pipelined costs.
constexpr Seconds AssumedCallCost = 10us;

std::optional<double> cpuSeconds(const Info& info)
{
    for (const std::string suffix : {"_main_thread", ""}) {
        const auto system = info.real("used_cpu_sys" + suffix);
        const auto user = info.real("used_cpu_user" + suffix);
        if (system && user)
            return *system + *user;
    }
    return std::nullopt;
}

} // namespace

Pacer::Pacer(Pace pace, Work work, std::function<void(const QString&)> onReason)
    : m_pace(pace)
    , m_work(work)
    , m_onReason(std::move(onReason))
{
    explain();
}

double Pacer::shareFor(double clientLoad, Work work)
{
    const bool monitoring = work == Work::Monitoring;
    if (clientLoad < IdleLoad)
        return monitoring ? MostMonitorShare : 1;
    return std::max(0.5 * (1 - clientLoad / HeavyLoad), monitoring ? LeastMonitorShare : LeastCommandShare);
}

double Pacer::share() const
{
    if (m_pace == Pace::Full)
        return shareFor(0, m_work);
    return shareFor(m_pace == Pace::Gentle || m_blind ? 1 : m_clientLoad, m_work);
}

Seconds Pacer::slice() const
{
    return share() < 1 ? 500us : 1ms;
}

void Pacer::charge(Seconds cost)
{
    if (share() >= 1)
        return;
    // A little unused time carries over, or every late wake-up would slow the job below its share.
    m_nextTurn = std::max<TimePoint>(m_nextTurn, now() - QuietSpell) + cost / share();
}

void Pacer::chargeFinished(Seconds cost)
{
    const Seconds takenByLook = needsLook() ? QuietSpell : 0s;
    m_nextTurn = now() + cost / share() - cost - takenByLook;
}

bool Pacer::needsLook() const
{
    return m_pace == Pace::Auto && !m_blind && (m_lookDue || m_work == Work::Monitoring);
}

Result<std::optional<Pacer::Reading>> Pacer::takeReading(Connection& connection)
{
    Info info;

    KC_LET(replies, connection.exchange(Batch({"INFO", "cpu"}).add({"INFO", "stats"})));

    for (const Reply reply : replies)
        info.add(reply.text());
    const auto commands = info.number("total_commands_processed");
    if (!commands)
        return std::nullopt;
    // The server has not counted the INFO that it is answering.
    return Reading{now(), *commands - (connection.commandsAnswered() - 1), cpuSeconds(info)};
}

Status Pacer::look(Connection& connection)
{
    if (m_lastLook == TimePoint()) {
        KC_LET(offered, connection.attempt({"INFO", "cpu"}));
        m_blind = !offered;
    }
    std::optional<Reading> readings[2];
    if (!m_blind) {
        KC_LET(before, takeReading(connection));
        KC_TRY(connection.control().sleepFor(QuietSpell));
        KC_LET(after, takeReading(connection));
        readings[0] = before;
        readings[1] = after;
    }
    const auto& [before, after] = readings;
    m_blind = !before || !after;
    if (before && after) {
        const double span = (after->time - before->time).count();
        m_clientRateAtLook =
            static_cast<double>(std::max<int64_t>(0, after->otherCommands - before->otherCommands)) / span;
        double load = m_clientRateAtLook * AssumedCallCost.count();
        if (m_clientRateAtLook > 0 && before->cpuSeconds && after->cpuSeconds)
            load = (*after->cpuSeconds - *before->cpuSeconds) / span;
        // Give way at once, but come back by halves: one calm spell does not mean that the rush is over.
        m_clientLoad = std::min(1.0, std::max(load, (m_clientLoad + load) / 2));
        m_lastReading = *after;
    }
    m_lookDue = false;
    m_roundTrip = connection.roundTrip();
    m_lastLook = m_lastGlance = now();
    explain();
    return {};
}

bool Pacer::needsGlance() const
{
    return m_pace == Pace::Auto && !m_blind && since(m_lastGlance) > (share() < 1 ? 4 : 1) * GlanceInterval;
}

Batch Pacer::startGlance()
{
    m_lastGlance = now();
    return Batch({"INFO", "stats"});
}

void Pacer::finishGlance(std::string_view stats, int64_t ownCommands)
{
    Info info;
    info.add(stats);
    const Reading reading{now(), info.number("total_commands_processed").value_or(0) - (ownCommands - 1), {}};
    const Reading previous = std::exchange(m_lastReading, reading);
    const auto calls = static_cast<double>(reading.otherCommands - previous.otherCommands);
    const Seconds span = std::max<Seconds>(reading.time - previous.time, GlanceInterval);

    const bool surged = share() > LeastCommandShare && calls > 2 * m_clientRateAtLook * span.count() + 10;
    const bool stale = since(m_lastLook) > std::max<Seconds>(LookInterval, 30 * m_roundTrip);
    if (surged || (stale && (calls > 0 || share() < 1)))
        m_lookDue = true;
    if (calls == 0 && share() < 1) {
        m_clientLoad /= 2;
        explain();
    }
}

QString Pacer::reason() const
{
    if (!m_obstacle.isEmpty())
        return m_obstacle;
    if (m_pace == Pace::Gentle)
        return QObject::tr("Gentle pace: using at most %1 of the server's time.").arg(formatShare(share()));
    if (m_blind)
        return QObject::tr("Going gently: without INFO, the server's load cannot be seen.");
    if (m_pace == Pace::Auto && m_clientLoad >= IdleLoad)
        return QObject::tr("Giving way to the server's own clients, which keep it about %1 busy.")
            .arg(formatShare(std::ceil(m_clientLoad * 10) / 10));
    return {};
}

void Pacer::explain()
{
    const QString current = reason();
    if (std::exchange(m_reason, current) != current && m_onReason)
        m_onReason(current);
}

void Pacer::setObstacle(const QString& obstacle)
{
    m_obstacle = obstacle;
    explain();
}

} // namespace kc
