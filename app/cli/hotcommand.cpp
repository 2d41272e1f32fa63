#include "app/cli/hotcommand.h"

#include "core/base/units.h"
#include "core/hot/hotwatch.h"
#include "core/keys/keylabels.h"
#include "core/report/exports.h"

namespace kc::cli {
namespace {

WatchProgress runToEnd(const Endpoint& endpoint, const HotArguments& arguments, bool mayRunUnguarded)
{
    const Seconds duration(arguments.seconds);
    HotWatch watch(endpoint, {duration, arguments.pace, mayRunUnguarded});
    Job job([&](JobControl& control) { watch.run(control); });
    const TimePoint end = now() + duration;
    follow(job, [&] {
        const Seconds left = std::chrono::ceil<std::chrono::seconds>(std::max<Seconds>(end - now(), 0s));
        return StatusLine{QObject::tr("Watching: %1 left").arg(formatDuration(left)), watch.progress().waitReason};
    });
    return watch.progress();
}

Status writeResults(const HotArguments& arguments, const HotRanking& ranking, std::vector<ExportTarget>& targets)
{
    for (auto& [file, format] : targets)
        KC_TRY(exportHotKeys(file, format, ranking, arguments.thresholds));
    if (!targets.empty() || ranking.keys.empty())
        return {};

    std::vector<QStringList> rows{{QObject::tr("CALLS/S"), QObject::tr("READS/S"), QObject::tr("WRITES/S"),
                                   QObject::tr("SHARE"), QObject::tr("SEVERITY"), QObject::tr("DB"),
                                   QObject::tr("KEY")}};
    for (const KeyHeat& heat : std::span(ranking.keys).first(std::min(arguments.top, ranking.keys.size()))) {
        rows.push_back(
            {formatRate(heat.calls()), formatRate(heat.reads), formatRate(heat.writes),
             formatShare(ranking.shareOf(heat)),
             arguments.thresholds.isHot(heat.calls(), ranking.callsAround(heat)) ? QObject::tr("hot") : QString(),
             QString::number(heat.key.database), nameLabel(heat.key.name)});
        if (!ranking.shardCalls.empty())
            rows.back().insert(rows.back().size() - 1, heat.shard);
    }
    if (!ranking.shardCalls.empty())
        rows[0].insert(rows[0].size() - 1, QObject::tr("NODE"));
    return print(table(rows));
}

} // namespace

Exit runHot(const HotArguments& arguments)
{
    const Result<Endpoint> endpoint = resolveSource(arguments.source);
    if (!endpoint)
        return complain(endpoint.error());
    auto targets = openTargets(arguments.exports);
    if (!targets)
        return complain(targets.error());

    WatchProgress progress = runToEnd(*endpoint, arguments, false);
    if (const auto error = progress.error; error && error->kind == Error::Kind::NeedsConsent) {
        if (!confirm(error->message))
            return complain({error->kind,
                             QObject::tr("%1 Allow those commands and MONITOR, or run this at a terminal and confirm.")
                                 .arg(error->message)});
        progress = runToEnd(*endpoint, arguments, true);
    }

    const HotRanking ranking = progress.timeline.rank();
    for (const QString& gap : progress.gaps)
        say(gap);
    if (progress.error)
        complain(*progress.error);
    else if (ranking.seconds == 0)
        complain({Error::Kind::Other, QObject::tr("Nothing could be sampled. %1").arg(progress.skipReason)});
    if (ranking.seconds == 0)
        return Exit::Failed;

    for (const QString& note : progress.notes)
        say(note);
    const bool hasGaps = progress.skippedBursts > 0 && ranking.seconds < 0.9 * arguments.seconds;
    if (hasGaps)
        say(QObject::tr("Partial result: some of the time was not sampled. %1").arg(progress.skipReason));
    if (!progress.gaps.isEmpty())
        say(QObject::tr("Partial result: some nodes were not watched all the time."));
    say(QObject::tr("Watched for %1: %2 calls a second.")
            .arg(formatDuration(Seconds(ranking.seconds)), formatRate(ranking.allCalls)));
    if (const Status written = writeResults(arguments, ranking, *targets); !written)
        return complain(written.error());
    return progress.error || hasGaps || !progress.gaps.isEmpty() ? Exit::Partial : Exit::Done;
}

} // namespace kc::cli
