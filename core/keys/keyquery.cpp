#include "core/keys/keyquery.h"

#include "core/base/parallel.h"
#include "core/keys/keysort.h"

namespace kc {
namespace {

struct Passed {
    Tally tally;
    int64_t largestBytes = 0;
};

// Writes the ids in [first, last) that pass to `out`.
Passed filterRange(const KeyView& view, KeyId first, KeyId last, KeyId* out, const std::stop_token& stop)
{
    const KeyTable& keys = *view.keys;
    KeyMatcher matcher(view.query, view.context);
    Passed passed;
    for (KeyId id = first; id < last && !stop.stop_requested(); ++id) {
        if (!matcher.passes(keys, id))
            continue;
        const KeyFacts key = keys.facts(id);
        out[passed.tally.keys] = id;
        passed.tally.add(key);
        passed.largestBytes = std::max(passed.largestBytes, key.bytes);
    }
    return passed;
}

void filterRows(KeyView& view, const std::stop_token& stop)
{
    std::vector<KeyId>& rows = view.rows;
    rows.resize(view.keys->size());
    std::vector<std::pair<size_t, Passed>> parts(threadsFor(rows.size()));
    inParallel(rows.size(), parts.size(), [&](size_t part, size_t first, size_t last) {
        parts[part] = {
            first, filterRange(view, static_cast<KeyId>(first), static_cast<KeyId>(last), rows.data() + first, stop)};
    });
    for (const auto& [first, passed] : parts) {
        if (static_cast<int64_t>(first) > view.shown.keys)
            std::copy_n(rows.data() + first, passed.tally.keys, rows.data() + view.shown.keys);
        view.shown += passed.tally;
        view.largestBytes = std::max(view.largestBytes, passed.largestBytes);
    }
    rows.resize(static_cast<size_t>(view.shown.keys));
    if (rows.size() < rows.capacity() / 2)
        rows.shrink_to_fit();
}

} // namespace

KeyMatcher::KeyMatcher(const KeyQuery& query, const KeyContext& context)
    : m_query(query)
    , m_context(context)
{
    for (std::string_view text = query.filter.text; !text.empty();) {
        if (const std::string_view piece = takeUntil(text, '*'); !piece.empty())
            m_pieces.push_back(asciiLower(piece));
    }
    if (const auto& pattern = query.filter.pattern)
        m_path = pattern->trie->path(pattern->id);
}

bool KeyMatcher::hasText(std::string_view name)
{
    m_buffer.resize(std::max(m_buffer.size(), name.size()));
    std::transform(name.begin(), name.end(), m_buffer.data(), [](char c) { return asciiLower(c); });
    std::string_view rest(m_buffer.data(), name.size());
    for (const std::string& piece : m_pieces) {
        const size_t at = rest.find(piece);
        if (at == std::string_view::npos)
            return false;
        rest.remove_prefix(at + piece.size());
    }
    return true;
}

bool KeyMatcher::hasNoteWanted(const KeyTable& keys, KeyId id) const
{
    const KeyFilter& filter = m_query.filter;
    const NoteView note = m_context.noteOn(keys, id);
    return (!filter.accepted || note.accepted == *filter.accepted) && (!filter.owner || note.owner == *filter.owner);
}

bool KeyMatcher::passes(const KeyTable& keys, KeyId id)
{
    const KeyFilter& filter = m_query.filter;
    const KeyFacts key = keys.facts(id);
    return !key.gone && (!filter.family || familyOf(key.type) == *filter.family)
        && (filter.minBytes <= 0 || key.bytes >= filter.minBytes)
        && (filter.minSeverity == Severity::None || m_query.thresholds.severity(key) >= filter.minSeverity)
        && (!filter.priority || priorityOf(key, m_context.activityOf(id), m_query.thresholds) <= *filter.priority)
        && (m_pieces.empty() || hasText(keys.name(id)))
        && (!filter.pattern || filter.pattern->trie->follows(keys.name(id), m_path, m_buffer))
        && ((!filter.accepted && !filter.owner) || hasNoteWanted(keys, id));
}

std::shared_ptr<const KeyView> runQuery(KeySnapshot keys, KeyQuery query, KeyContext context,
                                        const std::stop_token& stop)
{
    auto view = std::make_shared<KeyView>(KeyView{std::move(keys), std::move(query), std::move(context), {}, {}});
    filterRows(*view, stop);
    if (!stop.stop_requested())
        sortRows(*view, stop);
    return stop.stop_requested() ? nullptr : view;
}

} // namespace kc
