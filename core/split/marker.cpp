#include "core/split/marker.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/journal/journal.h"
#include "core/keys/keylabels.h"
#include "core/transfer/watch.h"

#include <QJsonDocument>

namespace kc {
namespace {

constexpr Seconds Lease = 10s;
constexpr Seconds BeatInterval = 2s;
constexpr auto RecordVersion = 1;

std::string recordOf(const JobState& state)
{
    QJsonObject json = state.toJson();
    json["version"] = RecordVersion;
    return QJsonDocument(json).toJson(QJsonDocument::Compact).toStdString();
}

Result<JobState> stateFrom(Reply record, Reply marker)
{
    const QJsonObject json = QJsonDocument::fromJson(QByteArray::fromStdString(std::string(record.text()))).object();
    if (json["version"].toInt() > RecordVersion)
        return fail(Error::Kind::Denied, QObject::tr("It was written by a later Keycleave. Use that version."));
    KC_LET(state, JobState::fromJson(json));
    if (marker.text() == markerName(state.marker) || (marker.isNil() && state.phase == Phase::Removing))
        return state;
    // Only a rollback on a server that was out of memory takes the one away and leaves the other.
    if (!marker.isNil() || state.marker > MarkerState::Dual)
        return fail(Error::Kind::Denied,
                    QObject::tr("Its state has been changed by hand. Set it back to “%1”.")
                        .arg(fromUtf8(markerName(state.marker))));
    state.phase = Phase::Returning;
    state.marker = MarkerState::None;
    state.isWaitedOut = false;
    return state;
}

std::unexpected<Error> changedHands()
{
    return fail(Error::Kind::Unavailable, QObject::tr("The job's marker has just changed."));
}

} // namespace

Marker::Marker(Link& link, std::string key, const QString& jobId)
    : m_link(link)
    , m_key(std::move(key))
    , m_jobId(jobId.toStdString())
    , m_owner(journal::identity() + ' ' + journal::newToken())
{
}

Result<std::optional<Marker::Contents>> Marker::read()
{
    Calls calls = m_link.calls();
    calls.add({"HMGET", m_key, "job", "record", "state", "owner", "until"}).add({"EXISTS", m_key});
    KC_LET(answers, m_link.ask(std::move(calls.addFor(m_key, {"TIME"}).toleratingErrors())));
    if (answers[2].isError())
        return fail(m_link.failed(answers[2], "TIME"));
    if (answers[1].integer() == 0)
        return std::nullopt;
    const Reply fields = answers[0];
    Contents contents{abbreviated(fields[0].text(), 40)};
    if (fields[0].text() != m_jobId)
        return contents;
    KC_LET(state, stateFrom(fields[1], fields[2]).transform_error([&](const Error& error) {
        return Error{Error::Kind::Denied,
                     QObject::tr("The marker “%1” cannot be read. %2").arg(nameLabel(m_key), error.message)};
    }));
    contents.state = std::move(state);
    contents.owner = fields[3].text();
    contents.leaseLeft = std::chrono::milliseconds(parseNumber(fields[4].text()).value_or(0)) - serverTime(answers[2]);
    return contents;
}

// The journal's lock has shown that no other process here runs the job, so a lease from here is a dead one's.
Result<Marker::Contents> Marker::checkAvailable(const std::optional<Contents>& contents) const
{
    if (!contents || contents->job.toStdString() != m_jobId)
        return changedHands();
    if (contents->leaseLeft > 0s && !contents->owner.empty() && !contents->owner.starts_with(journal::identity() + ' '))
        return fail(Error::Kind::Denied,
                    QObject::tr("Another Keycleave is running this job. Wait for it; if it has died, try again in %1.")
                        .arg(formatDuration(contents->leaseLeft + 1s)));
    return *contents;
}

Result<std::string> Marker::leaseEnd()
{
    m_lastBeat = now();
    m_lastBeatMs = QDateTime::currentMSecsSinceEpoch();
    KC_LET(time, m_link.ask(std::move(m_link.calls().addFor(m_key, {"TIME"}))));
    return std::to_string(static_cast<int64_t>((serverTime(time[0]) + Lease) / 1ms));
}

Result<JobState> Marker::acquire(const std::optional<JobState>& initial, const Batch& alongside)
{
    forget();
    KC_LET(watch, Watch::start(m_link, {&m_key, 1}));
    KC_LET(contents, read());
    if (initial && contents)
        return changedHands();
    KC_LET(taken, initial ? Contents{.state = *initial} : checkAvailable(contents));
    KC_LET(until, leaseEnd());
    Batch commands({"HSET", m_key, "job", m_jobId, "owner", m_owner, "until", until});
    if (initial)
        commands.append(commandsFor(*initial)).append(alongside);
    KC_LET(primary, m_link.primaryOf(m_key));
    m_heldAt = primary->connection.endpoint();
    KC_LET(committed, watch.commit(commands));
    if (!committed)
        return changedHands();
    m_isHeld = true;
    m_isWritable = true;
    m_link.setFence({{m_key, m_jobId, m_owner}});
    return taken.state;
}

Result<JobState> Marker::acquireWithoutWriting()
{
    forget();
    KC_LET(taken, read().and_then([&](const auto& contents) { return checkAvailable(contents); }));
    KC_TRY(m_link.ask({"HDEL", m_key, "owner", "until"}));
    m_isHeld = true;
    m_isWritable = false;
    m_link.setFence({{m_key, m_jobId, {}}});
    return taken.state;
}

void Marker::forget()
{
    m_isHeld = false;
    m_link.setFence(std::nullopt);
}

// On a connection of its own, as the step may have been stopped. If this fails, the lease runs out by itself.
void Marker::release()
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

Status Marker::checkStillOurs()
{
    KC_LET(contents, read());
    return contents && contents->job.toStdString() == m_jobId && contents->owner.empty() ? Status() : changedHands();
}

Status Marker::heartbeat()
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

Batch Marker::commandsFor(const JobState& state) const
{
    return Batch({"HSET", m_key, "record", recordOf(state), "state", markerName(state.marker)});
}

Status Marker::write(const JobState& state)
{
    if (!m_isWritable) {
        KC_TRY(checkStillOurs());
        if (state.marker != MarkerState::None)
            return fail(outOfMemory());
        return m_link.ask({"HDEL", m_key, "state"}).transform([](const Answers&) {});
    }
    Calls calls = m_link.calls();
    KC_TRY(m_link.write(
        std::move(calls.add({"HSET", m_key, "record", recordOf(state), "state", markerName(state.marker)}))));
    return m_link.settle();
}

Status Marker::awaitReplicas(size_t slot)
{
    KC_LET(primary, m_link.primaryOfSlot(slot));
    KC_LET(replies, m_link.askNode(*primary, Batch({"INFO", "replication"})));
    Info info;
    info.add(replies.front().text());
    if (const int64_t replicas = info.number("connected_slaves").value_or(0); replicas > 0)
        KC_TRY(primary->connection.exchange(Batch({"WAIT", std::to_string(replicas), "1000"})));
    return {};
}

Status Marker::remove()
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

} // namespace kc
