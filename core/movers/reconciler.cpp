#include "core/movers/reconciler.h"

#include "core/keys/keylabels.h"
#include "core/movers/expiry.h"
#include "core/transfer/bulkwriter.h"

#include <QObject>

#include <cmath>

namespace kc {
namespace {

constexpr int MostTries = 8;
constexpr size_t ShownBytes = 60;
constexpr size_t MostLackingParts = 1000;

std::string_view lookUpCommand(KeyType type)
{
    if (type == KeyType::Hash)
        return "HMGET";
    return type == KeyType::Set ? "SMISMEMBER" : "ZMSCORE";
}

std::string_view removeCommand(KeyType type)
{
    if (type == KeyType::Hash)
        return "HDEL";
    return type == KeyType::Set ? "SREM" : "ZREM";
}

std::optional<Element> elementFrom(std::string_view name, Reply value, Reply expiry)
{
    const int64_t expiryMs = expiry.integer().value_or(NoExpiry);
    if (value.isNil() || value.integer() == 0 || expiryMs == NoSuchKey)
        return std::nullopt;
    return Element{name, value.text(), expiryMs};
}

bool isSame(KeyType type, const std::optional<Element>& one, const std::optional<Element>& other)
{
    if (!one || !other)
        return !one && !other;
    return one->expiryMs == other->expiryMs
        && (one->value == other->value || (type == KeyType::SortedSet && scoreOf(one->value) == scoreOf(other->value)));
}

QString shown(KeyType type, const std::optional<Element>& element)
{
    if (!element)
        return QObject::tr("(absent)");
    if (type == KeyType::Set)
        return QObject::tr("(present)");
    const QString value = abbreviated(element->value, ShownBytes);
    return element->expiryMs == NoExpiry ? value : value + ", " + expiryText(element->expiryMs);
}

template <typename Number>
std::optional<std::string> gapBetween(std::string_view from, std::string_view to)
{
    const auto start = parseNumber<Number>(from);
    const auto end = parseNumber<Number>(to);
    constexpr auto largest = static_cast<Number>(1e18);
    if (!start || !end || !(*start < largest && *start > -largest && *end < largest && *end > -largest))
        return std::nullopt;
    char text[64];
    return std::string(text, std::to_chars(std::begin(text), std::end(text), *end - *start).ptr);
}

// A counter that is incremented all the time is stale before any value that we set arrives. Adding the difference
// commutes with its increments.
bool addDifference(Calls& calls, KeyType type, std::string_view key, const Element& from, const Element& to)
{
    if (from.expiryMs != to.expiryMs || type == KeyType::Set)
        return false;
    std::optional<std::string> gap;
    if (type == KeyType::SortedSet) {
        if (gap = gapBetween<double>(from.value, to.value); gap)
            calls.add({"ZINCRBY", key, *gap, to.name});
    } else if (gap = gapBetween<int64_t>(from.value, to.value); gap) {
        calls.add({"HINCRBY", key, to.name, *gap});
    } else if (gap = gapBetween<long double>(from.value, to.value); gap) {
        calls.add({"HINCRBYFLOAT", key, to.name, *gap});
    }
    return gap.has_value() && *gap != "0";
}

std::unexpected<Error> misplaced(const Element& element, std::string_view part, std::string_view rightPart)
{
    return fail(Error::Kind::Changed,
                QObject::tr("The part “%1” holds “%2”, which belongs in “%3”, so some writer routes differently. Move "
                            "or delete it, then roll back again.")
                    .arg(nameLabel(part), abbreviated(element.name, ShownBytes), nameLabel(rightPart)));
}

} // namespace

std::string labelOf(const Layout& layout, const Element& element)
{
    const bool byScore = layout.plan().type == KeyType::SortedSet && layout.plan().strategy != Strategy::Buckets;
    return layout.labelFor(element.name, byScore ? scoreOf(element.value) : 0);
}

Reconciler::Reconciler(KeyReader& reader, Catalog& catalog, const Layout& layout, std::span<PartSet> sets,
                       std::optional<Side> toMend)
    : m_reader(reader)
    , m_catalog(catalog)
    , m_layout(layout)
    , m_type(layout.plan().type)
    , m_sets(sets)
    , m_toMend(toMend)
{
}

std::string Reconciler::keyOf(const Check& check, Side side) const
{
    const std::string& source = m_sets[check.set].source.key;
    return side == Side::Source ? source : m_layout.partKey(source, check.label);
}

// The checks point into the answers afterwards.
Result<Answers> Reconciler::look(std::vector<Check>& checks, std::optional<Side> known)
{
    std::map<std::pair<Side, std::string>, std::vector<Check*>> byKey;
    for (const Side side : {Side::Source, Side::Parts}) {
        absl::flat_hash_map<std::pair<size_t, std::string_view>, std::vector<Check*>*> seen;
        for (size_t i = 0; i < checks.size() && side != known; ++i) {
            Check& check = checks[i];
            auto*& group = seen[{check.set, side == Side::Source ? std::string_view() : check.label}];
            group = group ? group : &byKey[{side, keyOf(check, side)}];
            group->push_back(&check);
        }
    }
    const bool withTtls = m_type == KeyType::Hash && m_reader.seesFieldTtls();
    Calls calls = m_reader.link().calls();
    for (const auto& [key, group] : byKey) {
        std::vector<std::string_view> command{lookUpCommand(m_type), key.second};
        for (const Check* check : group)
            command.push_back(check->name);
        calls.add(command);
        const std::string count = std::to_string(group.size());
        command[0] = "HPEXPIRETIME";
        command.insert(command.begin() + 2, {"FIELDS", count});
        if (withTtls)
            calls.add(command);
    }
    calls.costing(m_lookCost, checks.size());
    const auto mode = m_layout.plan().dualWrites ? Link::Mode::Atomic : Link::Mode::Plain;
    KC_LET(answers, m_reader.link().ask(std::move(calls), mode));
    for (const auto& [key, group] : byKey) {
        ReplyIterator value = answers.take().begin();
        ReplyIterator expiry = (withTtls ? answers.take() : Reply()).begin();
        for (Check* check : group)
            (key.first == Side::Source ? check->inSource : check->inPart) =
                elementFrom(check->name, value.take(), expiry.take());
    }
    return std::move(answers);
}

// A member's score may have moved it to another part since the scan. Says whether it has.
bool Reconciler::follow(Check& check, Side scanned) const
{
    if (scanned != Side::Source || !check.inSource || m_type != KeyType::SortedSet)
        return false;
    const std::string label = labelOf(m_layout, *check.inSource);
    return std::exchange(check.label, label) != label;
}

// What the side to be mended, or else the part, should hold.
std::optional<Element> Reconciler::wanted(const Check& check) const
{
    if (m_toMend == Side::Source)
        return check.inPart;
    return check.inSource && labelOf(m_layout, *check.inSource) == check.label ? check.inSource : std::nullopt;
}

bool Reconciler::differs(const Check& check, Side scanned) const
{
    if (m_toMend != Side::Source)
        return !isSame(m_type, wanted(check), check.inPart);
    // What has left this part may be in another, and the scan of the source finds out.
    return (check.inPart || scanned == Side::Source) && !isSame(m_type, check.inPart, check.inSource);
}

void Reconciler::report(const Check& check, Side scanned)
{
    Comparison& comparison = m_verdict.comparison;
    if (scanned == Side::Source && check.inPart && !comparison.isClean())
        return; // the scan of the parts has counted it
    if (!check.inPart && m_lackingParts.size() < MostLackingParts)
        m_lackingParts.insert(keyOf(check, Side::Parts));
    if (comparison.examples.size() >= Comparison::MostExamples)
        ++comparison.differences;
    else
        comparison.add({nameLabel(keyOf(check, Side::Parts)), abbreviated(check.name, ShownBytes),
                        shown(m_type, check.inSource), shown(m_type, check.inPart)});
}

Status Reconciler::mend(std::span<const Check> checks, bool byDifference)
{
    struct Change {
        std::vector<Element> toSet;
        std::vector<std::string_view> toRemove;
        size_t set = 0;
        size_t added = 0;
    };
    const Side side = m_toMend.value_or(Side::Parts);
    Calls calls = m_reader.link().calls();
    Calls counters = m_reader.link().calls();
    std::map<std::string, Change> byKey;
    for (const Check& check : checks) {
        const std::string key = keyOf(check, side);
        const std::optional<Element> want = wanted(check);
        const std::optional<Element>& have = side == Side::Source ? check.inSource : check.inPart;
        if (!want) {
            byKey[key].toRemove.push_back(check.name);
            continue;
        }
        if (side == Side::Parts && !byKey.contains(key)) {
            KC_TRY(m_catalog.claim(m_sets[check.set], {check.label}));
            if (!m_layout.isFixed())
                calls.add({"HSET", m_sets[check.set].manifest.key, check.label, "1"});
        }
        Change& change = byKey[key];
        change.set = check.set;
        change.added += have ? 0 : 1;
        if (!byDifference || !have || !addDifference(counters, m_type, key, *have, *want))
            change.toSet.push_back(*want);
    }
    for (auto& [key, change] : byKey) {
        addElements(calls, m_type, key, change.toSet); // first, or a key that is emptied would lose its TTL
        if (side == Side::Source)
            calls.growing(key, tableGrowth(m_type, m_sets[change.set].source.length, change.added));
        change.toRemove.insert(change.toRemove.begin(), {removeCommand(m_type), key});
        if (change.toRemove.size() > 2)
            calls.add(change.toRemove);
    }
    KC_TRY(m_reader.link().write(std::move(calls.costing(m_mendCost, checks.size()))));
    return m_reader.link().write(std::move(counters.toleratingErrors())); // it may be no number any more
}

// A facade that dies while it moves a member leaves it in two parts. That write was never acknowledged, so either score
// will do, and the source keeps the one that it has.
Status Reconciler::dropDuplicates(std::vector<Check>& differing)
{
    std::vector<Check> elsewhere;
    for (const Check& check : differing) {
        if (check.inSource && labelOf(m_layout, *check.inSource) != check.label)
            elsewhere.push_back({check.set, labelOf(m_layout, *check.inSource), check.name, check.inSource});
    }
    KC_LET(answers, look(elsewhere, Side::Source));
    static_cast<void>(answers);
    absl::flat_hash_set<std::pair<size_t, std::string_view>> settled;
    for (const Check& check : elsewhere) {
        if (isSame(m_type, check.inSource, check.inPart))
            settled.emplace(check.set, check.name);
    }
    std::erase_if(differing, [&](const Check& check) { return settled.contains(std::pair(check.set, check.name)); });
    return {};
}

// What we write may be stale when it arrives, so each mended element is looked at again.
Status Reconciler::resolve(std::vector<Check> checks, Side scanned)
{
    const bool isLive = m_layout.plan().dualWrites;
    absl::flat_hash_set<std::pair<size_t, std::string_view>> reported;
    for (int tries = 0; tries < MostTries && !checks.empty(); ++tries) {
        KC_LET(answers, look(checks, isLive ? std::nullopt : std::optional(scanned)));
        static_cast<void>(answers);
        std::vector<Check> moved;
        std::vector<Check> differing;
        for (Check& check : checks) {
            if (follow(check, scanned))
                moved.push_back(std::move(check));
            else if (differs(check, scanned))
                differing.push_back(std::move(check));
        }
        if (m_toMend == Side::Source && scanned == Side::Parts && !isLive)
            KC_TRY(dropDuplicates(differing));
        for (const Check& check : differing) {
            if (reported.emplace(check.set, check.name).second)
                report(check, scanned);
        }
        if (m_toMend)
            KC_TRY(mend(differing, tries % 2 == 1));
        checks = std::move(moved);
        if (m_toMend && isLive)
            std::ranges::move(differing, std::back_inserter(checks));
    }
    return {};
}

// In batches that the server takes in a time slice, for looking and for mending alike.
Status Reconciler::resolveAll(std::span<const Found> found, Side scanned,
                              const std::function<Check(const Found&)>& toCheck)
{
    while (!found.empty()) {
        const Link& link = m_reader.link();
        const size_t count = std::min(
            {found.size(), link.unitsPerBatch(*m_lookCost), m_toMend ? 2 * link.unitsPerBatch(*m_mendCost) : SIZE_MAX});
        std::vector<Check> checks;
        size_t bytes = 0;
        while (checks.size() < count && (checks.empty() || bytes < link.bytesPerBatch())) {
            const Found& next = found[checks.size()];
            checks.push_back(toCheck(next));
            bytes += 2 * (next.element.name.size() + 8) + next.element.value.size();
        }
        found = found.subspan(checks.size());
        KC_TRY(resolve(std::move(checks), scanned));
    }
    return {};
}

Status Reconciler::checkParts()
{
    std::vector<KeyProbe> parts;
    std::vector<std::pair<size_t, const std::string*>> places;
    for (size_t set = 0; set < m_sets.size(); ++set) {
        m_verdict.comparison.parts += m_sets[set].partCount();
        for (size_t i = 0; i < m_sets[set].parts.size(); ++i) {
            parts.push_back(m_sets[set].parts[i]);
            places.emplace_back(set, &m_sets[set].labels[i]);
        }
    }
    return m_reader.read(parts, [&](std::span<const Found> found) -> Status {
        for (const Found& one : m_toMend == Side::Source ? found : found.first(0)) {
            const auto& [set, label] = places[one.key];
            if (const std::string right = labelOf(m_layout, one.element); right != *label)
                return misplaced(one.element, parts[one.key].key, m_layout.partKey(m_sets[set].source.key, right));
        }
        return resolveAll(found, Side::Parts, [&](const Found& one) {
            return Check{places[one.key].first, *places[one.key].second, one.element.name, {}, one.element};
        });
    });
}

Status Reconciler::checkSources()
{
    std::vector<Mover::Labels> unlisted(m_sets.size());
    KC_TRY(m_reader.read(sourcesOf(m_sets), [&](std::span<const Found> found) {
        m_verdict.comparison.elements += std::ssize(found);
        return resolveAll(found, Side::Source, [&](const Found& one) {
            Check check{one.key, labelOf(m_layout, one.element), one.element.name, one.element};
            if (!m_layout.isFixed() && !m_sets[one.key].claimed.contains(check.label))
                unlisted[one.key].insert(check.label);
            return check;
        });
    }));
    // The application cannot find a part that the manifest does not list.
    for (size_t set = 0; set < m_sets.size(); ++set) {
        for (const std::string& label : unlisted[set]) {
            const std::string key = m_layout.partKey(m_sets[set].source.key, label);
            KC_LET(exists, m_reader.link().ask({"EXISTS", key}));
            KC_LET(listed, m_reader.link().ask({"HEXISTS", m_sets[set].manifest.key, label}));
            if (exists[0].integer() == 1 && listed[0].integer() == 0) {
                m_lackingParts.insert(m_sets[set].manifest.key);
                m_verdict.comparison.add({nameLabel(m_sets[set].manifest.key), printable(label),
                                          QObject::tr("(present)"), QObject::tr("(absent)")});
            }
        }
    }
    return {};
}

Result<Verdict> Reconciler::run()
{
    KC_TRY(checkParts());
    KC_TRY(checkSources());
    KC_LET(lacking, m_reader.probe(std::vector(m_lackingParts.begin(), m_lackingParts.end())));
    for (const KeyProbe& part : lacking) {
        if (!part.exists())
            m_verdict.absentParts.push_back(part.key);
    }
    KC_TRY(m_reader.link().settle());
    return m_verdict;
}

} // namespace kc
