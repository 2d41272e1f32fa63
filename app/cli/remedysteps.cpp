#include "app/cli/remedysteps.h"

#include "app/cli/jobconnection.h"
#include "app/cli/splittext.h"
#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/remedy/keylist.h"
#include "core/remedy/remedyjournal.h"
#include "core/remedy/remedyrun.h"
#include "core/transfer/target.h"

namespace kc::cli {
namespace {

constexpr size_t RowsShown = 10;

QString commandFor(std::string_view name, const RemedyRecord& job)
{
    return QString("keycleave-cli remedy %1 %2").arg(fromUtf8(name), job.id);
}

QString waysOn(const RemedyRecord& job)
{
    QStringList lines;
    const std::optional<RemedyStep> unfinished = job.unfinishedStep();
    if (unfinished)
        lines << (job.isUnderWay() ? QObject::tr("To resume: %1") : QObject::tr("To apply it: %1"))
                     .arg(commandFor(stepName(*unfinished), job));
    const auto isOpen = [&](RemedyStep step) { return job.isUnderWay() && step != unfinished && job.checkOrder(step); };
    if (job.plan.kind == RemedyKind::Copies && job.state.phase <= RemedyPhase::Applied)
        lines << QObject::tr("For the application's code: %1 --language java|go|python|typescript")
                     .arg(commandFor("code", job));
    if (isOpen(RemedyStep::Undo))
        lines << QObject::tr("To undo: %1").arg(commandFor("undo", job));
    if (isOpen(RemedyStep::Purge))
        lines << (job.plan.parksKeys() ? QObject::tr("To free the memory for good: %1")
                                       : QObject::tr("To finish, giving up the undo: %1"))
                     .arg(commandFor("purge", job));
    return lines.join(u'\n');
}

QString previewText(const RemedyPreview& preview)
{
    std::vector<QStringList> rows{{QObject::tr("TYPE"), QObject::tr("SIZE"), QObject::tr("LENGTH"), QObject::tr("TTL"),
                                   QObject::tr("EFFECT"), QObject::tr("KEY")}};
    for (const PreviewedKey& key : std::span(preview.largest).first(std::min(preview.largest.size(), RowsShown)))
        rows.push_back({typeLabel(key.facts.type), sizeLabel(key.facts), lengthLabel(key.facts),
                        ttlLabel(key.facts.ttlMs), key.effect, nameLabel(key.name)});
    QString text = QObject::tr("%1: %2 in database %3%4\n\n")
                       .arg(remedyTitle(preview.job.plan.kind), formatKeyCount(preview.job.keyCount),
                            QString::number(preview.job.plan.database),
                            preview.bytes ? QObject::tr(", about %1").arg(formatBytes(*preview.bytes)) : QString())
        + table(rows);
    if (preview.keys.size() > RowsShown)
        text += QObject::tr("These are the largest; %1 more are not shown.\n")
                    .arg(formatCount(static_cast<int64_t>(preview.keys.size() - RowsShown)));
    text += QObject::tr("\nIt sends, in small batches:\n  %1\n").arg(preview.commands.join("\n  "));
    for (const QString& warning : preview.warnings)
        text += QObject::tr("Warning: %1\n").arg(warning);
    return text;
}

QString optionsFor(const RemedyPlan& plan, const Error& blocker)
{
    if (blocker.kind == Error::Kind::NeedsConsent)
        return "--allow-slow-expiry";
    if (plan.kind == RemedyKind::Trim)
        return "--keep-end, --time-after";
    if (plan.kind == RemedyKind::Restore)
        return "--as, --no-ttls, --may-evict, --memory-limit";
    return plan.kind == RemedyKind::Expire ? "--replace" : "";
}

Status checkBlockers(const RemedyPreview& preview)
{
    if (preview.blockers.empty())
        return {};
    QStringList lines;
    for (const Error& blocker : preview.blockers)
        lines << blocker.message;
    if (const QString options = optionsFor(preview.job.plan, preview.blockers.back()); !options.isEmpty())
        lines << QObject::tr("See %1.").arg(options);
    return fail(preview.blockers.front().kind, lines.join(u'\n'));
}

Result<RemedyPreview> previewOf(const RemedyArguments& arguments, const Endpoint& endpoint)
{
    RemedyPlan plan = arguments.plan;
    plan.database = endpoint.database.value_or(0);
    RemedyTargets targets;
    if (arguments.csv) {
        KC_LET(list, readKeyList(QString::fromStdString(*arguments.csv), endpoint.database));
        plan.database = list.database.value_or(0);
        targets.names = std::move(list.names);
        if (list.otherRows > 0)
            say(QObject::tr("Passing over %1 of other databases.").arg(formatKeyCount(list.otherRows)));
    }
    for (const std::string& key : arguments.keys)
        targets.names.push_back(bytesFromText(QString::fromStdString(key)));
    if (arguments.match)
        targets.glob = globFromText(QString::fromStdString(*arguments.match));
    RemedyPreviewRun run(endpoint, plan, std::move(targets), arguments.limits.appliedTo({}), arguments.pace);
    Result<RemedyPreview> preview;
    Job job([&](JobControl& control) { preview = run.run(control); });
    follow(job, [&] { return statusLineOf(run.progress()); });
    return preview;
}

Status run(const RemedyRecord& remedy, RemedyStep step, const Endpoint& endpoint, const RemedyArguments& arguments)
{
    RemedyRun run(remedy.id, endpoint, step, arguments.pace, arguments.limits.appliedTo(remedy.limits));
    RemedyReport report;
    Job job([&](JobControl& control) { report = run.run(control); });
    follow(job, [&] { return statusLineOf(run.progress()); });
    std::ranges::for_each(report.evidence, say);
    const QString ways = waysOn(report.job.id.isEmpty() ? remedy : report.job);
    if (report.error)
        return fail(report.error->kind, (report.error->message + u'\n' + ways).trimmed());
    say(QString("%1.\n%2").arg(report.job.phaseTitle(), ways).trimmed());
    return {};
}

} // namespace

Status startRemedy(const RemedyArguments& arguments)
{
    const bool writes = arguments.plan.writesToServer();
    KC_TRY(arguments.plan.check());
    if (arguments.plan.kind != RemedyKind::Restore && arguments.keys.empty() && !arguments.match && !arguments.csv)
        return fail(Error::Kind::Invalid, QObject::tr("Name the keys, or give --match or --keys-from."));
    KC_LET(named, namedProfile(arguments.source.source));
    if (writes && !arguments.isDryRun)
        KC_TRY(checkWritable(named));
    KC_LET(login, logIn(named, arguments.source));
    KC_LET(preview, previewOf(arguments, login.endpoint));
    if (!preview.keys.empty())
        say(previewText(preview));
    if (arguments.isDryRun)
        std::erase_if(preview.blockers,
                      [](const Error& error) { return error.message == readOnlyConnection().message; });
    KC_TRY(checkBlockers(preview));
    const QString description = preview.job.describe(RemedyStep::Apply);
    if (writes && !arguments.isConfirmed && !arguments.isDryRun && !arguments.isPlanOnly)
        KC_TRY(confirmStep(login.endpoint, description));
    else
        say(description);
    if (arguments.isDryRun)
        return {};
    KC_LET(job, createRemedy(preview, connectionToKeep(login)));
    KC_TRY(print(job.id + u'\n'));
    if (arguments.isPlanOnly)
        say(waysOn(job));
    return arguments.isPlanOnly ? Status() : run(job, RemedyStep::Apply, login.endpoint, arguments);
}

Status runRemedyStep(const RemedyArguments& arguments, RemedyStep step)
{
    KC_LET(job, journal::findRemedy(QString::fromStdString(arguments.job)));
    KC_TRY(job.checkOrder(step));
    KC_LET(profile, connectionFor(job.connection, arguments.source));
    if (job.plan.writesToServer())
        KC_TRY(checkWritable(profile));
    KC_LET(login, logIn(profile, arguments.source));
    if (job.plan.writesToServer() && !arguments.isConfirmed && !job.hasDone(step))
        KC_TRY(confirmStep(login.endpoint, job.describe(step)));
    return run(job, step, login.endpoint, arguments);
}

Status showRemedy(const std::string& id)
{
    KC_LET(job, journal::findRemedy(QString::fromStdString(id)));
    QStringList lines{
        QObject::tr("Job %1 on %2, database %3").arg(job.id, job.connection.url, QString::number(job.plan.database)),
        job.describe(RemedyStep::Apply), journal::isRunning(job.id) ? QObject::tr("Running") : job.phaseTitle(),
        QString()};
    const std::array outcomes{QObject::tr("started"), QObject::tr("done"), QObject::tr("failed"),
                              QObject::tr("stopped")};
    for (const JobEvent& event : job.history)
        lines << QString("%1  %2  %3  %4")
                     .arg(event.time.toLocalTime().toString("yyyy-MM-dd HH:mm:ss"), event.step.leftJustified(5),
                          outcomes.at(static_cast<size_t>(event.outcome)).leftJustified(7), event.text)
                     .trimmed();
    return print((lines << QString() << waysOn(job)).join(u'\n').trimmed() + u'\n');
}

Exit listRemedies()
{
    const journal::RemedyListing listing = journal::listRemedies();
    std::vector<QStringList> rows{{QObject::tr("JOB"), QObject::tr("PHASE"), QObject::tr("SERVER"),
                                   QObject::tr("REMEDY"), QObject::tr("KEYS"), QObject::tr("FIRST KEY")}};
    for (const RemedyRecord& job : listing.jobs)
        rows.push_back({job.id,
                        journal::isRunning(job.id) ? QObject::tr("running") : fromUtf8(phaseName(job.state.phase)),
                        job.connection.url, job.plan.summary(), formatCount(job.keyCount), nameLabel(job.firstKey)});
    std::ranges::for_each(listing.problems, say);
    const Exit printed = finishWith(print(table(rows)));
    return printed == Exit::Done && !listing.problems.isEmpty() ? Exit::Partial : printed;
}

} // namespace kc::cli
