#include "core/report/exports.h"

#include "core/keys/spill.h"

#include <cmath>

namespace kc {
namespace {

constexpr int FormatVersion = 1;

std::optional<int64_t> known(int64_t value)
{
    return value == NotKnown ? std::nullopt : std::optional(value);
}

std::optional<int64_t> ifAny(int64_t count)
{
    return count > 0 ? std::optional(count) : std::nullopt;
}

template <typename Text>
void writeNote(RecordWriter& out, const NoteFields<Text>& note)
{
    out.word(note.owner);
    out.word(note.endpoint);
    out.word(note.text);
    out.flag(note.accepted);
}

class LedgerRecords {
public:
    LedgerRecords(RecordWriter& out, const KeyView& view)
        : m_out(out)
        , m_thresholds(view.query.thresholds)
        , m_notes(*view.context.notes)
        , m_isCluster(view.keys->isCluster())
    {
        for (const QString& node : view.keys->nodes())
            m_nodes.push_back(node.toStdString());
    }

    Status write(const KeyTable& keys, KeyId id, const KeyActivity* activity)
    {
        const KeyRow& row = keys.row(id);
        const KeyFacts key = row.facts();
        m_out.integer(row.database);
        m_out.name(keys.name(id));
        m_out.word(typeName(key.type));
        m_out.integer(known(key.bytes));
        m_out.word(accuracyName(key.accuracy));
        m_out.integer(known(key.length));
        m_out.integer(known(key.ttlMs));
        m_out.word(severityName(m_thresholds.severity(key)));
        m_out.rate(activity ? activity->calls : std::nullopt);
        m_out.word(row.source < m_nodes.size() ? std::string_view(m_nodes[row.source]) : std::string_view());
        m_out.integer(m_isCluster ? std::optional<int64_t>(slotOf(keys.name(id))) : std::nullopt);
        const Priority priority = priorityOf(key, activity, m_thresholds);
        m_out.word(priorityName(priority));
        m_out.word(priority == Priority::None ? std::string() : fullReason(key, activity, m_thresholds).toStdString());
        m_out.integer(activity ? ifAny(activity->slowHits) : std::nullopt);
        m_out.integer(activity ? ifAny(activity->clients) : std::nullopt);
        writeNote(m_out, m_notes.about(row.database, keys.name(id)));
        return m_out.endRecord();
    }

private:
    RecordWriter& m_out;
    const Thresholds& m_thresholds;
    const NoteBook& m_notes;
    bool m_isCluster;
    std::vector<std::string> m_nodes;
};

bool mayFoldedKeysPass(const KeyView& view)
{
    const Spill* spill = view.keys->spill();
    const bool wantsOnlyBig = view.query.filter.minSeverity != Severity::None || view.query.filter.priority;
    return spill && (!wantsOnlyBig || spill->thresholds() != view.query.thresholds);
}

} // namespace

Status exportLedger(ExportFile& file, ExportFormat format, const KeyView& view, const ScanProgress& scan,
                    const JobControl& control)
{
    RecordWriter out(file, format,
                     {"db", "key", "type", "bytes", "accuracy", "length", "ttl_ms", "severity", "calls_per_s", "node",
                      "slot", "priority", "reason", "slow_hits", "clients", "owner", "endpoint", "note", "accepted"},
                     {{"format", "keycleave-ledger"},
                      {"version", FormatVersion},
                      {"complete", scan.isComplete()},
                      {"coverage", std::floor(scan.coverage * 1000) / 1000}});
    const KeyTable& keys = *view.keys;
    LedgerRecords records(out, view);
    for (size_t row = 0; row < view.rows.size(); ++row) {
        keys.prefetchAhead(view.rows, row);
        KC_TRY(records.write(keys, view.rows[row], view.context.activityOf(view.rows[row])));
        KC_TRY(control.checkStop());
    }
    const KeyContext notesOnly{.notes = view.context.notes}; // a part's ids are its own
    KeyMatcher matcher(view.query, notesOnly);
    const auto writeFolded = [&](const KeyTable& part) -> Status {
        for (KeyId id = 0; &part != &keys && id < part.size(); ++id) {
            if (matcher.passes(part, id))
                KC_TRY(records.write(part, id, nullptr));
        }
        return control.checkStop();
    };
    if (mayFoldedKeysPass(view))
        KC_TRY(forEachPart(keys, writeFolded));
    return out.finish();
}

Status exportNotes(ExportFile& file, ExportFormat format, const NoteBook& book)
{
    RecordWriter out(file, format, {"db", "key", "is_pattern", "owner", "endpoint", "note", "accepted"},
                     {{"format", "keycleave-notes"}, {"version", FormatVersion}});
    for (const auto& [target, note] : book.notes()) {
        out.integer(target.isPattern() ? std::nullopt : std::optional<int64_t>(target.database()));
        out.word(target.text().toStdString());
        out.flag(target.isPattern());
        writeNote(out, note);
        KC_TRY(out.endRecord());
    }
    return out.finish();
}

} // namespace kc
