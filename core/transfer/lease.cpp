#include "core/transfer/lease.h"

#include "core/base/units.h"
#include "core/journal/journal.h"

#include <QObject>

namespace kc {
namespace {

constexpr Seconds LeaseTime = 10s;
constexpr Seconds BeatInterval = 2s;

} // namespace

Lease::Lease(Link& link, std::string key, const QString& jobId)
    : m_link(link)
    , m_key(std::move(key))
    , m_jobId(jobId.toStdString())
    , m_owner(journal::identity() + ' ' + journal::newToken())
{
}

std::unexpected<Error> Lease::changedHands()
{
    return fail(Error::Kind::Unavailable, QObject::tr("The job's marker has just changed."));
}

Result<std::optional<Lease::Holder>> Lease::holder(Command otherFields)
{
    std::vector<std::string_view> command{"HMGET", m_key, "job", "owner", "until"};
    command.append_range(otherFields);
    Calls calls = m_link.calls();
    calls.add(command).add({"EXISTS", m_key}).addFor(m_key, {"TIME"}).toleratingErrors();
    KC_LET(answers, m_link.ask(std::move(calls)));
    if (answers[2].isError())
        return fail(m_link.failed(answers[2], "TIME"));
    if (answers[1].integer() == 0)
        return std::nullopt;
    ReplyIterator field = answers[0].begin();
    Holder found{std::string(field.take().text()), std::string(field.take().text()),
                 std::chrono::milliseconds(parseNumber(field.take().text()).value_or(0)) - serverTime(answers[2])};
    while (found.otherFields.size() < otherFields.size()) {
        const Reply value = field.take();
        found.otherFields.push_back(value.isNil() ? std::nullopt : std::optional<std::string>(value.text()));
    }
    return found;
}

// The journal's lock has shown that no other process here runs the job, so a lease from here is a dead one's.
Status Lease::checkAvailable(const Holder& holder) const
{
    if (holder.job != m_jobId)
        return changedHands();
    if (holder.timeLeft > 0s && !holder.owner.empty() && !holder.owner.starts_with(journal::identity() + ' '))
        return fail(Error::Kind::Denied,
                    QObject::tr("Another Keycleave is running this job. Wait for it; if it has died, try again in %1.")
                        .arg(formatDuration(holder.timeLeft + 1s)));
    return {};
}

Result<std::string> Lease::leaseEnd()
{
    m_lastBeat = now();
    m_lastBeatMs = QDateTime::currentMSecsSinceEpoch();
    KC_LET(time, m_link.ask(std::move(m_link.calls().addFor(m_key, {"TIME"}))));
    return std::to_string(static_cast<int64_t>((serverTime(time[0]) + LeaseTime) / 1ms));
}

Status Lease::take(Watch& watch, const Batch& alongside)
{
    KC_LET(until, leaseEnd());
    KC_LET(primary, m_link.primaryOf(m_key));
    m_heldAt = primary->connection.endpoint();
    KC_LET(committed,
           watch.commit(Batch({"HSET", m_key, "job", m_jobId, "owner", m_owner, "until", until}).append(alongside)));
    if (!committed)
        return changedHands();
    m_isHeld = true;
    m_isWritable = true;
    m_link.setFence({{m_key, m_jobId, m_owner}});
    return {};
}

Status Lease::takeWithoutWriting()
{
    KC_TRY(m_link.ask({"HDEL", m_key, "owner", "until"}));
    m_isHeld = true;
    m_isWritable = false;
    m_link.setFence({{m_key, m_jobId, {}}});
    return {};
}

void Lease::forget()
{
    m_isHeld = false;
    m_link.setFence(std::nullopt);
}

// On a connection of its own, as the step may have been stopped. If this fails, the lease runs out by itself.
void Lease::release()
{
    forget();
    if (!m_heldAt)
        return;
    m_heldAt->connectTimeout = 1s;
    JobControl control;
    Connection connection(*m_heldAt, control);
    if (!connection.open() || !connection.select(m_heldAt->database.value_or(0)))
        return;
    if (const auto owner = connection.call({"HMGET", m_key, "owner"}); owner && owner->front()[0].text() == m_owner)
        static_cast<void>(connection.call({"HDEL", m_key, "owner", "until"}));
}

Status Lease::checkStillOurs()
{
    KC_LET(found, holder());
    return found && found->job == m_jobId && found->owner.empty() ? Status() : changedHands();
}

Status Lease::heartbeat()
{
    // The steady clock stands still while a laptop sleeps.
    const Seconds byWallClock = std::chrono::milliseconds(QDateTime::currentMSecsSinceEpoch() - m_lastBeatMs);
    if (!m_isHeld || std::max(since(m_lastBeat), byWallClock) < BeatInterval)
        return {};
    KC_LET(until, leaseEnd());
    if (!m_isWritable)
        return checkStillOurs();
    KC_TRY(m_link.write(std::move(m_link.calls().add({"HSET", m_key, "until", until}))));
    return m_link.settle();
}

Status Lease::remove()
{
    KC_TRY(m_link.settle());
    m_isHeld = false;
    if (!m_isWritable)
        KC_TRY(checkStillOurs());
    KC_LET(watch, Watch::start(m_link, {&m_key, 1}));
    KC_LET(removed, watch.unlink({&m_key, 1}));
    forget();
    return removed ? Status() : changedHands();
}

Link::Hooks hooksFor(Guard& guard, Lease& lease)
{
    return {[&] { return guard.checkAlarm().and_then([&] { return lease.heartbeat(); }); },
            std::bind_front(&Guard::admit, &guard), std::bind_front(&Guard::noteLatency, &guard)};
}

} // namespace kc
