#include "core/transfer/guard.h"

#include "core/base/units.h"

#include <QObject>

namespace kc {
namespace {

constexpr auto CheckInterval = 25ms;
constexpr auto LongestWaitForRoom = 5s;
constexpr auto CalmSpell = 10s;
constexpr int64_t LeastReserve = 256 * KiB;
constexpr int64_t MostReserve = 256 * MiB;
// Half of the default soft limit of a replica's output buffer, past which the primary drops it.
constexpr int64_t MostReplicaBytes = 32 * MiB;
constexpr int64_t MostReplicaSeconds = 3;

QString replicaLag(const Info& info)
{
    const int64_t offset = info.number("master_repl_offset").value_or(0);
    for (const auto& [number, replica] : info.withPrefix("slave")) {
        const int64_t behind = offset - parseNumber(Info::part(replica, "offset")).value_or(offset);
        if (Info::part(replica, "state") == "online" && behind > 0
            && (behind > MostReplicaBytes || parseNumber(Info::part(replica, "lag")) > MostReplicaSeconds))
            return QObject::tr("Waiting for a replica that is %1 behind.").arg(formatBytes(behind));
    }
    return {};
}

} // namespace

Room Room::of(const Info& memory, const JobLimits& limits)
{
    const ServerState state = ServerState::from(memory);
    Room room{state.usedMemory};
    const auto within = [&](std::optional<int64_t> limit, std::optional<int64_t> used) {
        if (!limit)
            return;
        const int64_t free = *limit - used.value_or(0) - std::clamp(*limit / 25, LeastReserve, MostReserve);
        if (!room.limit || free < room.free)
            room = {room.used, limit, free};
    };
    const bool evicts = limits.mayEvict && state.memoryLimit && state.evictionPolicy != "noeviction";
    within(state.memoryLimit, evicts ? 0 : state.usedMemory);
    if (!state.memoryLimit)
        within(state.machineMemory, std::max(state.usedMemory, state.residentMemory));
    within(limits.memoryLimit, state.usedMemory);
    return room;
}

Status Room::check(const QString& node, int64_t needed) const
{
    if (!limit)
        return fail(Error::Kind::Denied,
                    QObject::tr("The memory of %1 cannot be read. State a memory limit for the job.").arg(node));
    if (needed > free)
        return fail(Error::Kind::Denied,
                    QObject::tr("There is too little memory on %1: about %2 more is needed, and %3 of its %4 can be "
                                "spared. Make room, or, on a cache, allow eviction.")
                        .arg(node, formatBytes(needed), formatBytes(std::max<int64_t>(free, 0)), formatBytes(*limit)));
    return {};
}

Guard::Guard(Link& link, const JobLimits& limits, bool pausesOnAlarm)
    : m_link(link)
    , m_limits(limits)
    , m_pausesOnAlarm(pausesOnAlarm)
{
}

// Each batch is charged to a share of the room that was last seen, and the node is asked again when that is spent.
Status Guard::admit(Link::Primary& primary, int64_t growth)
{
    KC_TRY(awaitOffPeak());
    Allowance& allowance = m_allowances[primary.name];
    allowance.bytes -= growth;
    const Seconds interval = std::max<Seconds>(CheckInterval / m_link.share(), 10 * primary.connection.roundTrip());
    if (allowance.bytes >= 0 && since(allowance.checked) < std::min<Seconds>(interval, 4 * CheckInterval))
        return {};
    for (TimePoint start = now();;) {
        KC_LET(replies, m_link.askNode(primary, Batch({"INFO", "memory"}).add({"INFO", "replication"})));
        Info info;
        for (const Reply reply : replies)
            info.add(reply.text());
        const Room room = Room::of(info, m_limits);
        const Status fits = room.check(primary.name, 2 * growth); // it is in the query buffer as well
        const QString obstacle = fits ? replicaLag(info) : QObject::tr("Waiting for memory. ") + fits.error().message;
        primary.pacer.setObstacle(obstacle);
        if (obstacle.isEmpty()) {
            allowance = {room.free / 4 - growth, now()};
            return {};
        }
        if (!fits && since(start) > LongestWaitForRoom) {
            KC_TRY(raise(fits.error().message));
            start = now();
        }
        KC_TRY(m_link.rest(200ms));
    }
}

Status Guard::awaitOffPeak()
{
    const std::optional<OffPeak> window = m_isStrict ? m_limits.offPeak : std::nullopt;
    while (window && !window->contains(QTime::currentTime().msecsSinceStartOfDay() / 60'000)) {
        m_link.meter().set(&SplitProgress::waitReason,
                           QObject::tr("Waiting for the off-peak window, %1.").arg(window->text()));
        KC_TRY(m_link.rest(500ms));
        m_link.meter().set(&SplitProgress::waitReason, {});
    }
    return {};
}

// One slow answer can be anybody's hiccup, so the alarm needs three times the limit within a short while.
void Guard::noteLatency(Seconds latency)
{
    m_latency = latency > m_latency ? latency : m_latency + (latency - m_latency) / 50;
    m_link.meter().set(&SplitProgress::latency, m_latency);
    const Seconds limit = std::chrono::milliseconds(m_limits.latencyLimitMs);
    if (!m_isStrict || latency <= limit)
        return;
    m_timeOverLimit = latency + (since(m_lastOverLimit) < CalmSpell ? m_timeOverLimit : 0s);
    m_lastOverLimit = now();
    if (m_timeOverLimit >= 3 * limit)
        m_dueAlarm = QObject::tr("The server took %1 ms to answer, and the latency limit is %2 ms.")
                         .arg(formatCount(std::llround(latency / 1ms)), formatCount(m_limits.latencyLimitMs));
}

void Guard::noteError(const Error& error)
{
    if (m_isStrict && ++m_errors > m_limits.errorLimit)
        m_dueAlarm = QObject::tr("The error limit of %1 was passed. The last was: %2")
                         .arg(formatCount(m_limits.errorLimit), error.message);
}

Status Guard::checkAlarm()
{
    if (m_showsAlarm && !m_link.control().isPaused()) {
        m_showsAlarm = false;
        m_link.meter().set(&SplitProgress::alarm, {});
    }
    return m_dueAlarm.isEmpty() ? Status() : raise(std::exchange(m_dueAlarm, {}));
}

Status Guard::raise(const QString& alarm)
{
    if (!m_pausesOnAlarm)
        return fail(Error::Kind::Other, alarm + QObject::tr(" The step has stopped: run it again, or roll back."));
    m_timeOverLimit = 0s;
    m_errors = 0;
    m_showsAlarm = true;
    m_link.control().setPaused(true);
    m_link.meter().set(&SplitProgress::alarm, alarm);
    return {};
}

} // namespace kc
