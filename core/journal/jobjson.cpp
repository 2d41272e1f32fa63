#include "core/journal/jobjson.h"

#include "core/base/text.h"
#include "core/plan/jsonfields.h"
#include "core/store/connections.h"

#include <QRegularExpression>

namespace kc {
namespace {

constexpr auto FormatName = "keycleave-job";
constexpr int FormatVersion = 1;

constexpr std::array Steps{"copy", "verify", "switch", "retire", "purge", "rollback", "status"};
constexpr std::array Markers{"none", "dual", "split", "parts", "done"};
constexpr std::array Phases{"planned", "copying",   "copied",    "verified", "switched",   "retired",
                            "purged",  "restoring", "returning", "removing", "rolled-back"};
constexpr std::array Outcomes{"started", "done", "failed", "stopped"};

// Such names become parts of file names.
Status checkToken(const QString& token)
{
    static const QRegularExpression form(QRegularExpression::anchoredPattern("[0-9a-f]{8,32}"));
    if (!token.contains(form))
        return fail(Error::Kind::File, QObject::tr("An id in it is not valid."));
    return {};
}

QJsonObject limitsToJson(const JobLimits& limits)
{
    return {{"memory_limit", limits.memoryLimit ? QJsonValue(qint64{*limits.memoryLimit}) : QJsonValue()},
            {"may_evict", limits.mayEvict},
            {"adopts_parts", limits.adoptsParts},
            {"off_peak", limits.offPeak ? QJsonValue(limits.offPeak->text()) : QJsonValue()},
            {"latency_limit_ms", qint64{limits.latencyLimitMs}},
            {"error_limit", qint64{limits.errorLimit}}};
}

Result<JobLimits> limitsFromJson(const QJsonObject& json)
{
    JsonFields fields(json);
    JobLimits limits{.mayEvict = fields.flag("may_evict"),
                     .adoptsParts = fields.flag("adopts_parts"),
                     .latencyLimitMs = fields.integer("latency_limit_ms"),
                     .errorLimit = fields.integer("error_limit")};
    if (!fields.isNull("memory_limit"))
        limits.memoryLimit = fields.integer("memory_limit");
    if (!fields.isNull("off_peak")) {
        KC_LET(window, OffPeak::parse(fields.text("off_peak")));
        limits.offPeak = window;
    }
    KC_TRY(fields.status());
    return limits;
}

// Texts from another computer are shown on terminals.
QString withoutControls(QString text)
{
    static const QRegularExpression control(R"(\p{Cc})");
    return text.replace(control, " ");
}

} // namespace

std::string_view stepName(Step step)
{
    return nameIn(Steps, step);
}

std::string_view markerName(MarkerState state)
{
    return nameIn(Markers, state);
}

std::string_view phaseName(Phase phase)
{
    return nameIn(Phases, phase);
}

QJsonObject JobState::toJson() const
{
    return {{"phase", nameIn(Phases, phase)},
            {"marker", nameIn(Markers, marker)},
            {"waited_out", isWaitedOut},
            {"switched_at_ms", qint64{switchedAtMs}},
            {"source_expiry_ms", qint64{sourceExpiryMs}},
            {"baseline", QString::fromStdString(baseline)},
            {"parks_parts", parksParts},
            {"kept_sources", toJsonList(keptSources)},
            {"refilling", toJsonList(refilling)},
            {"reached_done", hasReachedDone}};
}

Result<JobState> JobState::fromJson(const QJsonObject& json)
{
    JsonFields fields(json);
    JobState state{fields.oneOf<Phase>("phase", Phases),
                   fields.oneOf<MarkerState>("marker", Markers),
                   fields.flag("waited_out"),
                   fields.integer("switched_at_ms"),
                   fields.integer("source_expiry_ms", NoExpiry),
                   fields.bytes("baseline"),
                   fields.flag("parks_parts"),
                   fields.bytesList("kept_sources"),
                   fields.bytesList("refilling"),
                   fields.flag("reached_done")};
    KC_TRY(fields.status());
    if (!state.baseline.empty())
        KC_TRY(checkToken(QString::fromStdString(state.baseline)));
    return state;
}

QJsonObject basicsToJson(const JobBasics& job, const char* format, int version)
{
    QJsonArray events;
    for (const JobEvent& event : job.history)
        events << QJsonObject{{"time", event.time.toUTC().toString(Qt::ISODateWithMs)},
                              {"step", event.step},
                              {"outcome", nameIn(Outcomes, event.outcome)},
                              {"text", event.text}};
    return {{"format", format},
            {"version", version},
            {"id", job.id},
            {"limits", limitsToJson(job.limits)},
            {"connection", QJsonObject::fromVariantMap(connections::toRow(job.connection))},
            {"server_ids", QJsonArray::fromStringList(job.serverIds)},
            {"history", events}};
}

Result<JobBasics> basicsFromJson(const QJsonObject& json, const char* format, int latestVersion)
{
    if (json["format"] != format)
        return fail(Error::Kind::File, QObject::tr("It is not a Keycleave job."));
    JsonFields fields(json);
    if (fields.integer("version", 1) > latestVersion)
        return fail(Error::Kind::File, QObject::tr("It was written by a later Keycleave. Use that version."));

    JobBasics job{.id = fields.text("id"),
                  .connection = connections::fromRow(fields.object("connection").toVariantMap())};
    job.connection.name = withoutControls(job.connection.name);
    for (const auto& item : fields.array("server_ids", QJsonValue::String))
        job.serverIds << item.toString();
    for (const auto& item : fields.array("history", QJsonValue::Object)) {
        JsonFields event(item.toObject());
        job.history.push_back({QDateTime::fromString(event.text("time"), Qt::ISODateWithMs),
                               withoutControls(event.text("step")), event.oneOf<JobEvent::Outcome>("outcome", Outcomes),
                               withoutControls(event.text("text"))});
        KC_TRY(event.status());
    }
    const QJsonObject limits = fields.object("limits");
    KC_TRY(fields.status());
    KC_TRY(checkToken(job.id));
    KC_TRY(limitsFromJson(limits).transform([&](JobLimits read) { job.limits = read; }));
    return job;
}

QJsonObject JobRecord::toJson() const
{
    QJsonObject json = basicsToJson({id, limits, connection, serverIds, history}, FormatName, FormatVersion);
    json["plan"] = plan.toJson();
    json["state"] = state.toJson();
    return json;
}

Result<JobRecord> JobRecord::fromJson(const QJsonObject& json)
{
    KC_LET(basics, basicsFromJson(json, FormatName, FormatVersion));
    JsonFields fields(json);
    const QJsonObject objects[] = {fields.object("plan"), fields.object("state")};
    KC_TRY(fields.status());
    KC_LET(plan, SplitPlan::fromJson(objects[0]));
    KC_LET(state, JobState::fromJson(objects[1]));
    return JobRecord{basics.id, plan, basics.limits, basics.connection, basics.serverIds, state, basics.history};
}

} // namespace kc
