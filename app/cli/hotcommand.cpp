#include "app/cli/hotcommand.h"

#include "core/base/units.h"
#include "core/hot/monitorlog.h"
#include "core/keys/keylabels.h"
#include "core/report/heatexports.h"
#include "core/triage/triagetext.h"

#include <filesystem>
#include <ranges>

namespace kc::cli {
namespace {

using Targets = std::vector<ExportTarget>;

// A saved connection wins over a file of the same name.
bool namesLog(const std::string& source)
{
    if (source.contains("://")
        || namedProfile(source).transform([](const Profile& saved) { return !saved.id.isEmpty(); }).value_or(false))
        return false;
    std::error_code ignored;
    const std::filesystem::file_status file = std::filesystem::status(source, ignored);
    return source == "-" || is_regular_file(file) || is_fifo(file) || source.ends_with(".log")
        || source.ends_with(".txt");
}

QString timeLeft(TimePoint end)
{
    const Seconds left = std::chrono::ceil<std::chrono::seconds>(std::max<Seconds>(end - now(), 0s));
    return QObject::tr("Watching: %1 left").arg(formatDuration(left));
}

WatchProgress runToEnd(const Endpoint& endpoint, const HotArguments& arguments, bool mayRunUnguarded)
{
    const Seconds duration(arguments.seconds);
    HotWatch watch(endpoint, {duration, arguments.pace, mayRunUnguarded});
    Job job([&](JobControl& control) { watch.run(control); });
    follow(job, [&, end = now() + duration] { return StatusLine{timeLeft(end), watch.progress().waitReason}; });
    return watch.progress();
}

QString rankingText(const HotArguments& arguments, const HotRanking& ranking, const EvidenceByKey& evidence)
{
    std::vector<QStringList> rows{{QObject::tr("CALLS/S"), QObject::tr("READS/S"), QObject::tr("WRITES/S"),
                                   QObject::tr("SHARE"), QObject::tr("SEVERITY"), QObject::tr("DB"),
                                   QObject::tr("KEY")}};
    QString details;
    for (const KeyHeat& heat : ranking.keys | std::views::take(arguments.top)) {
        const bool isHot = arguments.thresholds.isHot(heat.calls(), ranking.callsAround(heat));
        rows.push_back({formatRate(heat.calls()), formatRate(heat.reads), formatRate(heat.writes),
                        formatShare(ranking.shareOf(heat)), isHot ? QObject::tr("hot") : QString(),
                        QString::number(heat.key.database), nameLabel(heat.key.name)});
        if (!ranking.shardCalls.empty())
            rows.back().insert(rows.back().size() - 1, heat.shard);
        if (const KeyEvidence& use = evidence.at(heat.key); isHot && !use.commands.empty())
            details += u'\n' + nameLabel(heat.key.name) + u'\n'
                + QObject::tr("  Commands: %1\n  Clients: %2\n").arg(describeShares(use.commands), describeClients(use))
                + (use.exists ? QObject::tr("  Exists: %1\n").arg(existenceLabel(use.exists)) : QString());
    }
    if (!ranking.shardCalls.empty())
        rows[0].insert(rows[0].size() - 1, QObject::tr("NODE"));
    return table(rows) + details;
}

Exit writeRanking(const HotArguments& arguments, const WatchProgress& progress, const HotRanking& ranking,
                  Targets& targets, bool isPartial)
{
    const EvidenceByKey evidence = evidenceOf(ranking, *progress.uses);
    Status written =
        targets.empty() && !ranking.keys.empty() ? print(rankingText(arguments, ranking, evidence)) : Status();
    for (auto& [file, format] : targets)
        written = written ? exportHeat(file, format, ranking, evidence, arguments.thresholds) : written;
    if (!written)
        return complain(written.error());
    return isPartial || progress.error || !progress.gaps.isEmpty() ? Exit::Partial : Exit::Done;
}

Exit readLog(const HotArguments& arguments, Targets& targets)
{
    if (arguments.heatSource)
        return complain({Error::Kind::Invalid, QObject::tr("A monitor log holds only calls. Leave out --from.")});
    MonitorLog log(QString::fromStdString(arguments.source.source));
    Job job([&](JobControl& control) { log.run(control); });
    follow(job, [&] { return StatusLine{QObject::tr("Reading: %1").arg(formatShare(log.progress().readShare))}; });
    const WatchProgress progress = log.progress();
    const HotRanking ranking = progress.timeline.rank();
    if (progress.error && ranking.seconds == 0)
        return complain(*progress.error);
    for (const QString& message : progress.notes + progress.gaps)
        say(message);
    say(QObject::tr("The log covers %1: %2 calls a second.")
            .arg(formatDuration(Seconds(ranking.seconds)), formatRate(ranking.allCalls)));
    return writeRanking(arguments, progress, ranking, targets, false);
}

Exit measure(const Endpoint& endpoint, const HotArguments& arguments, Targets& targets)
{
    const HeatOptions options{Seconds(arguments.seconds), arguments.pace};
    Result<HeatSurvey> survey;
    Job job([&](JobControl& control) { survey = surveyHeat(endpoint, arguments.heatSource, options, control); });
    follow(job, [end = now() + options.duration] { return StatusLine{timeLeft(end)}; });
    if (!survey)
        return complain(survey.error());
    for (const QString& message : survey->notes + survey->gaps)
        say(message);
    if (!arguments.heatSource)
        say(QObject::tr("Partial result: calls were not counted."));
    if (!targets.empty())
        say(explainSource(survey->source));
    Status written = targets.empty() ? print(surveyText(*survey, arguments.top)) : Status();
    for (auto& [file, format] : targets)
        written = written ? exportHeat(file, format, *survey) : written;
    if (!written)
        return complain(written.error());
    return arguments.heatSource && survey->gaps.isEmpty() ? Exit::Done : Exit::Partial;
}

Exit watch(const Endpoint& endpoint, const HotArguments& arguments, Targets& targets)
{
    WatchProgress progress = runToEnd(endpoint, arguments, false);
    if (const auto error = progress.error; error && error->kind == Error::Kind::NeedsConsent) {
        if (!confirm(error->message))
            return complain({error->kind,
                             QObject::tr("%1 Allow those commands and MONITOR, or run this at a terminal and confirm.")
                                 .arg(error->message)});
        progress = runToEnd(endpoint, arguments, true);
    }

    const HotRanking ranking = progress.timeline.rank();
    for (const QString& gap : progress.gaps)
        say(gap);
    if (progress.error)
        complain(*progress.error);
    else if (ranking.seconds == 0)
        complain({Error::Kind::Other, QObject::tr("Nothing could be sampled. %1").arg(progress.skipReason)});
    if (ranking.seconds == 0) {
        const bool isDenied = progress.error && progress.error->kind == Error::Kind::Denied;
        return isDenied && arguments.mayFallBack ? measure(endpoint, arguments, targets) : Exit::Failed;
    }

    for (const QString& note : progress.notes)
        say(note);
    const bool hasGaps = progress.skippedBursts > 0 && ranking.seconds < 0.9 * arguments.seconds;
    if (hasGaps)
        say(QObject::tr("Partial result: some of the time was not sampled. %1").arg(progress.skipReason));
    if (!progress.gaps.isEmpty())
        say(QObject::tr("Partial result: some nodes were not watched all the time."));
    say(QObject::tr("Watched for %1: %2 calls a second.")
            .arg(formatDuration(Seconds(ranking.seconds)), formatRate(ranking.allCalls)));
    return writeRanking(arguments, progress, ranking, targets, hasGaps);
}

} // namespace

QString surveyText(const HeatSurvey& survey, size_t top)
{
    std::vector<QStringList> rows{headingsOf(survey.source)};
    for (QString& heading : rows[0])
        heading = heading.toUpper();
    for (const HeatReading& reading : survey.readings | std::views::take(top))
        rows.push_back(cellsOf(reading));
    return explainSource(survey.source) + u'\n' + table(rows);
}

Exit runHot(const HotArguments& arguments)
{
    const bool isLog = namesLog(arguments.source.source);
    const Result<Endpoint> endpoint = isLog ? Endpoint() : resolveSource(arguments.source);
    if (!endpoint)
        return complain(endpoint.error());
    auto targets = openTargets(arguments.exports);
    if (!targets)
        return complain(targets.error());
    if (isLog)
        return readLog(arguments, *targets);
    return arguments.heatSource ? measure(*endpoint, arguments, *targets) : watch(*endpoint, arguments, *targets);
}

} // namespace kc::cli
