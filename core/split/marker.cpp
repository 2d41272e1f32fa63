#include "core/split/marker.h"

#include "core/base/text.h"
#include "core/keys/keylabels.h"

#include <QJsonDocument>

namespace kc {
namespace {

constexpr auto RecordVersion = 1;

std::string recordOf(const JobState& state)
{
    QJsonObject json = state.toJson();
    json["version"] = RecordVersion;
    return QJsonDocument(json).toJson(QJsonDocument::Compact).toStdString();
}

Result<JobState> stateFrom(const std::optional<std::string>& record, const std::optional<std::string>& marker)
{
    const QJsonObject json = QJsonDocument::fromJson(QByteArray::fromStdString(record.value_or(""))).object();
    if (json["version"].toInt() > RecordVersion)
        return fail(Error::Kind::Denied, QObject::tr("It was written by a later Keycleave. Use that version."));
    KC_LET(state, JobState::fromJson(json));
    if (marker == markerName(state.marker) || (!marker && state.phase == Phase::Removing))
        return state;
    // Only a rollback on a server that was out of memory takes the one away and leaves the other.
    if (marker || state.marker > MarkerState::Dual)
        return fail(Error::Kind::Denied,
                    QObject::tr("Its state has been changed by hand. Set it back to “%1”.")
                        .arg(fromUtf8(markerName(state.marker))));
    state.phase = Phase::Returning;
    state.marker = MarkerState::None;
    state.isWaitedOut = false;
    return state;
}

} // namespace

Result<std::optional<Marker::Contents>> Marker::read()
{
    KC_LET(found, holder({"record", "state"}));
    if (!found)
        return std::nullopt;
    Contents contents{abbreviated(found->job, 40), {}, *found};
    if (found->job != jobId())
        return contents;
    KC_LET(state, stateFrom(found->otherFields[0], found->otherFields[1]).transform_error([&](const Error& error) {
        return Error{Error::Kind::Denied,
                     QObject::tr("The marker “%1” cannot be read. %2").arg(nameLabel(key()), error.message)};
    }));
    contents.state = std::move(state);
    return contents;
}

Result<JobState> Marker::stateIfAvailable(const std::optional<Contents>& contents) const
{
    if (!contents)
        return changedHands();
    return checkAvailable(contents->holder).transform([&] { return contents->state; });
}

Result<JobState> Marker::acquire(const std::optional<JobState>& initial, const Batch& alongside)
{
    forget();
    KC_LET(watch, Watch::start(link(), {&key(), 1}));
    KC_LET(contents, read());
    if (initial && contents)
        return changedHands();
    KC_LET(state, initial ? *initial : stateIfAvailable(contents));
    KC_TRY(take(watch, initial ? commandsFor(*initial).append(alongside) : Batch()));
    return state;
}

Result<JobState> Marker::acquireWithoutWriting()
{
    forget();
    KC_LET(state, read().and_then([&](const auto& contents) { return stateIfAvailable(contents); }));
    KC_TRY(takeWithoutWriting());
    return state;
}

Batch Marker::commandsFor(const JobState& state) const
{
    return Batch({"HSET", key(), "record", recordOf(state), "state", markerName(state.marker)});
}

Status Marker::write(const JobState& state)
{
    if (!isWritable()) {
        KC_TRY(checkStillOurs());
        if (state.marker != MarkerState::None)
            return fail(outOfMemory());
        return link().ask({"HDEL", key(), "state"}).transform([](const Answers&) {});
    }
    Calls calls = link().calls();
    KC_TRY(link().write(
        std::move(calls.add({"HSET", key(), "record", recordOf(state), "state", markerName(state.marker)}))));
    return link().settle();
}

Status Marker::awaitReplicas(size_t slot)
{
    KC_LET(primary, link().primaryOfSlot(slot));
    KC_LET(replies, link().askNode(*primary, Batch({"INFO", "replication"})));
    Info info;
    info.add(replies.front().text());
    if (const int64_t replicas = info.number("connected_slaves").value_or(0); replicas > 0)
        KC_TRY(primary->connection.exchange(Batch({"WAIT", std::to_string(replicas), "1000"})));
    return {};
}

} // namespace kc
