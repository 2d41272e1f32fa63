#include "core/remedy/remedyrecord.h"

#include "core/base/units.h"
#include "core/journal/jobjson.h"
#include "core/keys/keylabels.h"
#include "core/plan/jsonfields.h"

namespace kc {
namespace {

using enum RemedyPhase;

constexpr auto FormatName = "keycleave-remedy";
constexpr int FormatVersion = 1;

constexpr std::array Steps{"apply", "undo", "purge"};
constexpr std::array Phases{"planned", "applying", "applied", "undoing", "undone", "purging", "purged"};
constexpr std::array Stages{"moving", "archiving", "archived", "returning"};

std::unexpected<Error> outOfOrder(const QString& message)
{
    return fail(Error::Kind::Denied, message);
}

QJsonObject stateToJson(const RemedyState& state)
{
    return {{"phase", nameIn(Phases, state.phase)},
            {"stage", nameIn(Stages, state.stage)},
            {"position", qint64{state.position}},
            {"changed", qint64{state.tally.changed}},
            {"gone", qint64{state.tally.gone}},
            {"left", qint64{state.tally.left}},
            {"elements", qint64{state.tally.elements}},
            {"first_gone", printable(state.tally.firstGone)},
            {"first_left", printable(state.tally.firstLeft)},
            {"archive_bytes", qint64{state.mark.bytes}},
            {"archive_crc", qint64{state.mark.crc}},
            {"archive_keys", qint64{state.mark.keys}}};
}

Result<RemedyState> stateFromJson(const QJsonObject& json, int64_t keyCount)
{
    JsonFields fields(json);
    RemedyState state{fields.oneOf<RemedyPhase>("phase", Phases),
                      fields.oneOf<RemedyStage>("stage", Stages),
                      fields.integer("position", 0, keyCount),
                      {fields.integer("changed"), fields.integer("gone"), fields.integer("left"),
                       fields.integer("elements"), fields.bytes("first_gone"), fields.bytes("first_left")},
                      {fields.integer("archive_bytes"), fields.integer("archive_crc"), fields.integer("archive_keys")}};
    KC_TRY(fields.status());
    return state;
}

QString describeApply(const RemedyPlan& plan, const QString& keys)
{
    switch (plan.kind) {
    case RemedyKind::Delete:
        return QObject::tr("Park %1 under another name. To the application that is a delete; the memory is freed when "
                           "you purge.")
            .arg(keys);
    case RemedyKind::Expire:
        return QObject::tr("Give %1 a TTL of %2").arg(keys, millisecondsText(plan.ttlMs))
            + (plan.jitterMs > 0 ? QObject::tr(", plus up to %1.").arg(millisecondsText(*plan.jitterMs)) : ".");
    case RemedyKind::Trim:
        return (plan.keepCount > 0
                    ? QObject::tr("Trim %1 to %2 elements.").arg(keys, formatCount(plan.keepCount))
                    : QObject::tr("Trim from %1 what is older than %2 UTC.")
                          .arg(keys,
                               QDateTime::fromMSecsSinceEpoch(plan.cutoffMs, Qt::UTC).toString("yyyy-MM-dd HH:mm:ss")))
            + QObject::tr(" What goes is archived in %1 before it is freed. The application can keep running.")
                  .arg(plan.archivePath.isEmpty() ? QObject::tr("Keycleave's data folder") : plan.archivePath);
    case RemedyKind::Archive:
        return (plan.removesKeys ? QObject::tr("Park %1 under another name, then write the archive %2. To the "
                                               "application that is a delete; the memory is freed when you purge.")
                                 : QObject::tr("Write %1 to the archive %2. Nothing is written to the server."))
            .arg(keys, plan.archivePath);
    case RemedyKind::Restore:
        return QObject::tr("Restore %1 from %2. A key appears only once it is whole, and none is overwritten.")
            .arg(keys, plan.archivePath);
    case RemedyKind::Copies:
        break;
    }
    return QObject::tr("Make %1 of %2. The generated code reads any of them, and none lags by more than %3.")
        .arg(plan.summary(), keys, millisecondsText(plan.staleMs));
}

QString describeUndo(const RemedyPlan& plan)
{
    if (plan.parksKeys())
        return QObject::tr("Give what is parked its name back. If a key has been made under that name since, both are "
                           "kept.");
    switch (plan.kind) {
    case RemedyKind::Expire:
        return QObject::tr("Put the old TTLs back, unless the application has set others since. A key that has expired "
                           "cannot be brought back.");
    case RemedyKind::Trim:
        return QObject::tr("Put back what was trimmed, and keep all that has been written since.");
    case RemedyKind::Restore:
        return QObject::tr("Remove what was restored, unless it has been written since.");
    case RemedyKind::Copies:
        return QObject::tr("Send the application back to the key itself, then remove the copies.");
    default:
        return QObject::tr("An archive changes nothing on the server. If it is unfinished, its file is removed.");
    }
}

Status checkPurge(const RemedyRecord& job)
{
    const RemedyPhase phase = job.state.phase;
    if (job.plan.kind == RemedyKind::Copies)
        return outOfOrder(QObject::tr("Copies have nothing to purge. To remove them, undo the job."));
    if (phase == Planned || (phase == Applying && job.plan.kind != RemedyKind::Restore))
        return outOfOrder(QObject::tr("This remedy has not been applied in full. Apply it or undo it first."));
    // No archive holds what is parked.
    if (phase == Undoing && job.plan.kind == RemedyKind::Trim && job.plan.archiveCrc == 0)
        return outOfOrder(QObject::tr("This trim is being undone. Undo it again to finish."));
    return {};
}

} // namespace

void RemedyTally::noteGone(std::string_view key)
{
    if (gone++ == 0)
        firstGone = key;
}

void RemedyTally::noteLeft(std::string_view key)
{
    if (left++ == 0)
        firstLeft = key;
}

void RemedyTally::add(const RemedyTally& later)
{
    firstGone = gone > 0 ? firstGone : later.firstGone;
    firstLeft = left > 0 ? firstLeft : later.firstLeft;
    changed += later.changed;
    gone += later.gone;
    left += later.left;
    elements += later.elements;
}

std::string_view stepName(RemedyStep step)
{
    return nameIn(Steps, step);
}

std::string_view phaseName(RemedyPhase phase)
{
    return nameIn(Phases, phase);
}

bool RemedyRecord::hasDone(RemedyStep step) const
{
    if (step == RemedyStep::Apply)
        return state.phase == Applied || (state.phase == Purged && !plan.writesToServer());
    return state.phase == (step == RemedyStep::Undo ? Undone : Purged);
}

Status RemedyRecord::checkOrder(RemedyStep step) const
{
    if (hasDone(step))
        return {};
    if (state.phase == Undone)
        return outOfOrder(QObject::tr("This remedy was undone. Make a new one."));
    if (state.phase == Purged && !plan.writesToServer())
        return outOfOrder(QObject::tr("This archive changed nothing on the server, so there is nothing to undo."));
    if (state.phase >= Purging && step != RemedyStep::Purge)
        return outOfOrder(QObject::tr("This remedy was purged, which cannot be undone.")
                          + (plan.archivePath.isEmpty() ? QString() : QObject::tr(" Its archive can be restored.")));
    if (state.phase == Undoing && step == RemedyStep::Apply)
        return outOfOrder(QObject::tr("This remedy is being undone. Undo it again to finish."));
    return step == RemedyStep::Purge ? checkPurge(*this) : Status();
}

std::optional<RemedyStep> RemedyRecord::unfinishedStep() const
{
    if (state.phase <= Applying)
        return RemedyStep::Apply;
    if (state.phase == Undoing)
        return RemedyStep::Undo;
    return state.phase == Purging ? std::optional(RemedyStep::Purge) : std::nullopt;
}

bool RemedyRecord::isUnderWay() const
{
    return state.phase != Planned && state.phase != Undone && state.phase != Purged;
}

QString RemedyRecord::phaseTitle() const
{
    const std::array titles{QObject::tr("Planned"),
                            QObject::tr("Partly applied"),
                            QObject::tr("Applied"),
                            QObject::tr("Partly undone"),
                            QObject::tr("Undone"),
                            QObject::tr("Partly purged"),
                            plan.parksKeys() ? QObject::tr("Purged") : QObject::tr("Finished")};
    return titles.at(static_cast<size_t>(state.phase));
}

QString RemedyRecord::subject(Charset charset) const
{
    const QString name = nameLabel(firstKey, charset);
    if (keyCount <= 2)
        return (keyCount == 2 ? QObject::tr("“%1” and 1 more key") : QObject::tr("“%1”")).arg(name);
    return QObject::tr("“%1” and %2 more keys").arg(name, formatCount(keyCount - 1));
}

QString RemedyRecord::describe(RemedyStep step) const
{
    if (step == RemedyStep::Apply)
        return describeApply(plan, subject());
    if (step == RemedyStep::Undo)
        return describeUndo(plan);
    return (plan.parksKeys() ? QObject::tr("Delete for good what was parked of %1. This cannot be undone.")
                             : QObject::tr("Finish the job for %1 and remove its marker. It can then not be undone."))
        .arg(subject());
}

QJsonObject RemedyRecord::toJson() const
{
    // What it has in common with a split is kept in the same way.
    QJsonObject json = basicsToJson({id, limits, connection, serverIds, history}, FormatName, FormatVersion);
    json["plan"] = plan.toJson();
    json["key_count"] = qint64{keyCount};
    json["first_key"] = printable(firstKey);
    json["state"] = stateToJson(state);
    return json;
}

Result<RemedyRecord> RemedyRecord::fromJson(const QJsonObject& json)
{
    KC_LET(basics, basicsFromJson(json, FormatName, FormatVersion));
    JsonFields fields(json);
    const int64_t count = fields.integer("key_count", 1, RemedyPlan::MostKeys);
    const std::string first = fields.bytes("first_key");
    KC_TRY(fields.status());
    KC_LET(plan, RemedyPlan::fromJson(json["plan"].toObject()));
    KC_LET(state, stateFromJson(json["state"].toObject(), count));
    return RemedyRecord{basics.id,        plan,  count,         first, basics.limits, basics.connection,
                        basics.serverIds, state, basics.history};
}

} // namespace kc
