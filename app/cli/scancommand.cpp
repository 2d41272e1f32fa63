#include "app/cli/scancommand.h"

#include "app/cli/notecommand.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/report/exports.h"

namespace kc::cli {
namespace {

constexpr size_t LongestName = 200;

std::unique_ptr<Scan> runToEnd(const Endpoint& endpoint, const ScanOptions& options)
{
    auto scan = std::make_unique<Scan>(endpoint, options);
    Job job([&](JobControl& control) { scan->run(control); });
    follow(job, [&] {
        const ScanProgress progress = scan->progress();
        return StatusLine{progress.headline(), progress.waitReason};
    });
    return scan;
}

QString keyReport(const KeyView& view, size_t limit)
{
    const bool hasNotes = !view.context.notes->notes().empty();
    std::vector<QStringList> rows;
    const auto addRow = [&](QStringList cells, const QString& node, const QString& owner, const QString& name) {
        if (view.keys->isCluster())
            cells << node;
        if (hasNotes)
            cells << owner;
        rows.push_back(cells << name);
    };
    addRow({QObject::tr("SIZE"), QObject::tr("ACCURACY"), QObject::tr("TYPE"), QObject::tr("LENGTH"),
            QObject::tr("TTL"), QObject::tr("SEVERITY"), QObject::tr("DB")},
           QObject::tr("NODE"), QObject::tr("OWNER"), QObject::tr("KEY"));
    for (const KeyId id : std::span(view.rows).first(std::min(limit, view.rows.size()))) {
        const KeyFacts key = view.keys->facts(id);
        const NoteView note = view.context.noteOn(*view.keys, id);
        const QString severity = severityLabel(view.query.thresholds.severity(key));
        addRow({sizeLabel(key), accuracyLabel(key.accuracy), typeLabel(key.type), lengthLabel(key), ttlLabel(key.ttlMs),
                note.accepted && !severity.isEmpty() ? QObject::tr("%1, accepted").arg(severity) : severity,
                QString::number(view.keys->database(id))},
               view.keys->node(id), fromUtf8(note.owner), nameLabel(view.keys->name(id)));
    }
    return rows.size() > 1 ? table(rows) : QString();
}

// A store that cannot be read does not cost the user a scan.
KeyContext contextOf(const SourceArguments& source)
{
    const auto book = loadNotes(source);
    if (book)
        return {.notes = *book};
    say(QObject::tr("Owners and notes are left out. %1").arg(book.error().message));
    return {};
}

QString patternReport(const KeySnapshot& keys, size_t limit)
{
    const auto tree = PatternTree::build(keys);
    if (!tree)
        return {};
    std::vector<QStringList> rows{{QObject::tr("MEMORY"), QObject::tr("KEYS"), QObject::tr("PATTERN")}};
    for (const PatternId id : tree->heaviestFamilies(limit)) {
        const PatternTree::Node& node = tree->node(id);
        rows.push_back({node.own.bytes > 0 ? formatBytes(node.own.bytes) : QString(), formatCount(node.own.keys),
                        abbreviated(node.pattern, LongestName)});
    }
    return rows.size() > 1 ? u'\n' + table(rows) : QString();
}

QString shardReport(const Totals& totals)
{
    std::vector<QStringList> rows{{QObject::tr("MEMORY"), QObject::tr("KEYS"), QObject::tr("SHARD")}};
    for (const auto& [node, tally] : totals.byNode) {
        if (tally.keys > 0)
            rows.push_back({formatBytes(tally.bytes), formatCount(tally.keys), node});
    }
    return rows.size() > 1 ? u'\n' + table(rows) : QString();
}

Status writeResults(const ScanArguments& arguments, const KeySnapshot& keys, const Totals& totals,
                    const ScanProgress& progress, std::vector<ExportTarget>& targets)
{
    const bool bigOnly = arguments.options.plan == ScanPlan::BigOnly;
    const auto view = runQuery(keys,
                               {.filter = {.minSeverity = bigOnly ? Severity::Big : Severity::None},
                                .thresholds = arguments.options.thresholds},
                               contextOf(arguments.source));
    if (targets.empty())
        return print(bigOnly
                         ? keyReport(*view, SIZE_MAX)
                         : keyReport(*view, arguments.top) + patternReport(keys, arguments.top) + shardReport(totals));
    const JobControl unstoppable;
    for (auto& [file, format] : targets)
        KC_TRY(exportLedger(file, format, *view, progress, unstoppable));
    return {};
}

} // namespace

Exit runScan(const ScanArguments& arguments)
{
    const Result<Endpoint> endpoint = resolveSource(arguments.source);
    if (!endpoint)
        return complain(endpoint.error());
    auto targets = openTargets(arguments.exports);
    if (!targets)
        return complain(targets.error());

    ScanOptions options = arguments.options;
    std::unique_ptr<Scan> scan = runToEnd(*endpoint, options);
    if (const auto error = scan->progress().error; error && error->kind == Error::Kind::NeedsConsent) {
        options.mayRefreshKeys = confirm(error->message);
        if (!options.mayRefreshKeys)
            return complain(
                {error->kind, QObject::tr("%1 Allow MEMORY USAGE, or pass --allow-refresh.").arg(error->message)});
        scan = runToEnd(*endpoint, options);
    }

    const ScanProgress progress = scan->progress();
    const KeySnapshot keys = scan->ledger()->snapshot();
    for (const QString& gap : progress.gaps)
        say(gap);
    if (progress.error) {
        const Exit failed = complain(*progress.error);
        if (keys->size() == 0)
            return failed;
    }
    for (const QString& note : progress.notes)
        say(note);
    const Totals totals = Totals::of(*keys, options.thresholds);
    say(progress.headline() + u' ' + totals.summary());
    if (const Status written = writeResults(arguments, keys, totals, progress, *targets); !written)
        return complain(written.error());
    return progress.isComplete() ? Exit::Done : Exit::Partial;
}

} // namespace kc::cli
