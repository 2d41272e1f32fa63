#include "core/report/exports.h"

#include <cmath>

namespace kc {
namespace {

constexpr int FormatVersion = 1;

std::optional<int64_t> known(int64_t value)
{
    return value == NotKnown ? std::nullopt : std::optional(value);
}

} // namespace

Status exportLedger(ExportFile& file, ExportFormat format, const KeyView& view, const ScanProgress& scan,
                    const JobControl& control)
{
    RecordWriter out(file, format,
                     {"db", "key", "type", "bytes", "accuracy", "length", "ttl_ms", "severity", "calls_per_s"},
                     {{"format", "keycleave-ledger"},
                      {"version", FormatVersion},
                      {"complete", scan.isComplete()},
                      {"coverage", std::floor(scan.coverage * 1000) / 1000}});
    const KeyTable& keys = *view.keys;
    for (size_t row = 0; row < view.rows.size(); ++row) {
        keys.prefetchAhead(view.rows, row);
        const KeyId id = view.rows[row];
        const KeyFacts key = keys.facts(id);
        out.integer(keys.database(id));
        out.name(keys.name(id));
        out.word(typeName(key.type));
        out.integer(known(key.bytes));
        out.word(accuracyName(key.accuracy));
        out.integer(known(key.length));
        out.integer(known(key.ttlMs));
        out.word(severityName(view.query.thresholds.severity(key)));
        out.rate(view.callsOf(id));
        KC_TRY(out.endRecord());
        KC_TRY(control.checkStop());
    }
    return out.finish();
}

Status exportHotKeys(ExportFile& file, ExportFormat format, const HotRanking& ranking, const Thresholds& thresholds)
{
    RecordWriter out(file, format,
                     {"db", "key", "calls_per_s", "reads_per_s", "writes_per_s", "share_percent", "severity"},
                     {{"format", "keycleave-hot"},
                      {"version", FormatVersion},
                      {"seconds", std::round(ranking.seconds * 100) / 100},
                      {"calls_per_s", std::round(ranking.allCalls * 100) / 100}});
    for (const KeyHeat& heat : ranking.keys) {
        out.integer(heat.key.database);
        out.name(heat.key.name);
        out.rate(heat.calls());
        out.rate(heat.reads);
        out.rate(heat.writes);
        out.rate(100 * ranking.shareOf(heat));
        out.word(thresholds.isHot(heat.calls(), ranking.allCalls) ? "hot" : "");
        KC_TRY(out.endRecord());
    }
    return out.finish();
}

} // namespace kc
