#include "app/cli/splittext.h"

#include "core/base/bytes.h"
#include "core/base/units.h"
#include "core/journal/journal.h"
#include "core/keys/keylabels.h"
#include "core/plan/layout.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace kc::cli {
namespace {

constexpr size_t MostPartsShown = 12;
constexpr int64_t BarWidth = 20;

QString headline(const SplitPlan& plan)
{
    return QObject::tr("%1 (%2, database %3) as %4, %5")
        .arg(nameLabel(plan.source), typeLabel(plan.type), QString::number(plan.database), plan.summary(),
             plan.dualWrites ? QObject::tr("with dual writes") : QObject::tr("in quiet mode"));
}

QString section(const QString& title, const QStringList& lines)
{
    return lines.isEmpty() ? QString() : QString("\n%1\n  %2\n").arg(title, lines.join("\n  "));
}

QString partsTable(const SplitPreview& preview)
{
    if (preview.parts.empty())
        return {};
    const int64_t largest = std::max<int64_t>(1, std::ranges::max(preview.parts, {}, &PartPreview::bytes).bytes);
    std::vector<QStringList> rows{{QObject::tr("LENGTH"), QObject::tr("MEMORY"), {}, QObject::tr("PART")}};
    if (preview.isCluster)
        rows[0] = QStringList{QObject::tr("SLOT"), QObject::tr("NODE")} + rows[0];
    const size_t shown = std::min(MostPartsShown, preview.parts.size());
    for (const PartPreview& part : std::span(preview.parts).first(shown)) {
        const QString bar = QString(part.bytes * BarWidth / largest, u'#').leftJustified(BarWidth);
        rows.push_back((preview.isCluster ? QStringList{QString::number(part.slot), part.node} : QStringList())
                       + QStringList{formatCount(part.length), formatBytes(part.bytes), bar, nameLabel(part.key)});
    }
    QString text = u'\n' + table(rows);
    if (shown < preview.parts.size())
        text += QObject::tr("and %1 more\n").arg(formatCount(static_cast<int64_t>(preview.parts.size() - shown)));
    return text
        + QObject::tr("The largest part takes %1; the skew is %2 times the mean.\n")
              .arg(formatBytes(largest), QString::number(preview.skew, 'f', 2));
}

QString nodesTable(const SplitPreview& preview)
{
    const auto size = [](std::optional<int64_t> bytes) { return bytes ? formatBytes(*bytes) : QObject::tr("unknown"); };
    std::vector<QStringList> rows{
        {QObject::tr("PARTS"), QObject::tr("EXTRA"), QObject::tr("USED"), QObject::tr("LIMIT"), QObject::tr("NODE")}};
    for (const NodePreview& node : preview.nodes)
        rows.push_back(
            {formatCount(node.parts), size(node.extraBytes), size(node.usedBytes), size(node.limitBytes), node.name});
    return u'\n' + table(rows);
}

QString outcomeText(JobEvent::Outcome outcome)
{
    const std::array texts{QObject::tr("started"), QObject::tr("done"), QObject::tr("failed"), QObject::tr("stopped")};
    return texts.at(static_cast<size_t>(outcome));
}

QStringList differencesOf(const Comparison& comparison)
{
    if (comparison.isClean())
        return {};
    QStringList lines{QObject::tr("Differences: %1").arg(formatCount(comparison.differences))};
    for (const Difference& difference : comparison.examples) {
        const QString place =
            difference.element.isEmpty() ? difference.part : difference.part + ", " + difference.element;
        lines << QObject::tr("  %1: source %2, part %3").arg(place, difference.inSource, difference.inPart);
    }
    if (const int64_t rest = comparison.differences - std::ssize(comparison.examples); rest > 0)
        lines << QObject::tr("  and %1 more").arg(formatCount(rest));
    return lines;
}

QJsonValue toJson(const Comparison& comparison)
{
    QJsonArray examples;
    for (const Difference& difference : comparison.examples) {
        examples.append(QJsonObject{{"part", difference.part},
                                    {"element", difference.element},
                                    {"in_source", difference.inSource},
                                    {"in_part", difference.inPart}});
    }
    return QJsonObject{{"elements", qint64{comparison.elements}},
                       {"parts", qint64{comparison.parts}},
                       {"differences", qint64{comparison.differences}},
                       {"examples", examples}};
}

QJsonValue toJson(const SourceActivity& activity)
{
    return QJsonObject{{"exists", activity.exists},
                       {"written", activity.isWritten},
                       {"used", activity.isUsed ? QJsonValue(*activity.isUsed) : QJsonValue()}};
}

} // namespace

StatusLine statusLineOf(const SplitProgress& progress)
{
    if (progress.latency < 1ms)
        return {progress.text(), progress.waitReason};
    return {QObject::tr("%1; latency %2 ms").arg(progress.text()).arg(qRound(progress.latency / 1ms)),
            progress.waitReason};
}

QString previewText(const SplitPreview& preview)
{
    QString text = QObject::tr("Split %1.\n").arg(headline(preview.plan));
    if (preview.plan.isFamily)
        text += QObject::tr("The family has %1; the table shows the mean.\n").arg(formatKeyCount(preview.sources));
    text += partsTable(preview) + nodesTable(preview);
    text +=
        QObject::tr("Length %1. Extra memory until the purge: %2. Expected time of the copy: %3.\n")
            .arg(formatCount(preview.length), formatBytes(preview.extraBytes), formatDuration(preview.expectedTime));
    if (preview.isSampled)
        text += QObject::tr("These figures are scaled up from a sample.\n");
    if (preview.isCluster)
        text += QObject::tr("Slots that hold parts: %1.\n").arg(formatCount(static_cast<int64_t>(preview.slotCount)));
    QStringList taken;
    for (const std::string& key : preview.collisions)
        taken << nameLabel(key);
    return text + section(QObject::tr("Commands:"), preview.commands)
        + section(QObject::tr("What will stop working:"), preview.consequences)
        + section(QObject::tr("Names that are taken:"), taken) + section(QObject::tr("Warnings:"), preview.warnings);
}

QString commandFor(std::string_view name, const JobRecord& job)
{
    return QString("keycleave-cli split %1 %2").arg(fromUtf8(name), job.id);
}

QString nextStepText(const JobRecord& job)
{
    const std::optional<Step> next = job.nextStep();
    return next ? QObject::tr("Next: %1").arg(commandFor(stepName(*next), job))
                : QObject::tr("The job is over. To remove it from the list: %1").arg(commandFor("forget", job));
}

QString jobText(const JobRecord& job)
{
    QStringList lines{
        QObject::tr("Job %1: %2").arg(job.id, headline(job.plan)),
        QObject::tr("Server: %1").arg(job.connection.url),
        QObject::tr("Parts: %1").arg(printable(job.plan.nameTemplate)),
        (journal::isRunning(job.id) ? QObject::tr("Phase: %1; a step is running") : QObject::tr("Phase: %1"))
            .arg(phaseTitle(job.state.phase)),
        QObject::tr("Marker: %1, in %2. %3")
            .arg(fromUtf8(markerName(job.state.marker)), printable(markerKey(job.plan)),
                 markerMeaning(job.state.marker)),
    };
    if (const std::optional<Seconds> time = job.timeSinceSwitch())
        lines << QObject::tr("Time since the switch: %1").arg(formatDuration(*time));
    QStringList history;
    for (const JobEvent& event : job.history) {
        history << QString("%1  %2 %3  %4")
                       .arg(event.time.toLocalTime().toString("yyyy-MM-dd HH:mm:ss"), event.step.leftJustified(8),
                            outcomeText(event.outcome).leftJustified(7), event.text)
                       .trimmed();
    }
    return lines.join(u'\n') + u'\n' + section(QObject::tr("History:"), history);
}

QStringList findingsOf(const StepReport& report)
{
    QStringList lines = report.evidence;
    if (report.comparison)
        lines << differencesOf(*report.comparison);
    if (const FamilyCounts& keys = report.keys; report.job.plan.isFamily && keys.done + keys.skipped + keys.failed > 0)
        lines << QObject::tr("Keys: %1 done, %2 skipped, %3 failed.")
                     .arg(formatCount(keys.done), formatCount(keys.skipped), formatCount(keys.failed));
    if (report.activity)
        lines << report.activity->text();
    lines.removeDuplicates();
    return lines;
}

QByteArray reportJson(const StepReport& report, Step step)
{
    const JobRecord& job = report.job;
    const std::optional<Step> next = job.nextStep();
    const QJsonObject keys{{"done", qint64{report.keys.done}},
                           {"skipped", qint64{report.keys.skipped}},
                           {"failed", qint64{report.keys.failed}}};
    return QJsonDocument(QJsonObject{
                             {"format", "keycleave-step"},
                             {"version", 1},
                             {"step", fromUtf8(stepName(step))},
                             {"error", report.error ? report.error->message : QJsonValue()},
                             {"phase", fromUtf8(phaseName(job.state.phase))},
                             {"marker", fromUtf8(markerName(job.state.marker))},
                             {"next_step", next ? fromUtf8(stepName(*next)) : QJsonValue()},
                             {"running", journal::isRunning(job.id)},
                             {"evidence", QJsonArray::fromStringList(report.evidence)},
                             {"comparison", report.comparison ? toJson(*report.comparison) : QJsonValue()},
                             {"source", report.activity ? toJson(*report.activity) : QJsonValue()},
                             {"keys", job.plan.isFamily ? keys : QJsonValue()},
                             {"job", job.toJson()},
                         })
        .toJson();
}

} // namespace kc::cli
