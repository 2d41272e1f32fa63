#include "core/plan/layout.h"

#include "core/base/bytes.h"
#include "core/base/slot.h"

#include "core/keys/keylabels.h"

#include <QObject>
#include <QStringDecoder>
#include <isa-l/crc.h>

#include <cmath>

namespace kc {
namespace {

constexpr double LastMillisecond = 253'402'300'799'999; // of the year 9999
constexpr size_t MostTimeDigits = 15;                   // a double holds these exactly

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

int32_t javaHashCode(std::string_view bytes)
{
    const QByteArrayView view(bytes.data(), std::ssize(bytes));
    QStringDecoder decoder(QStringDecoder::Utf8,
                           QStringDecoder::Flag::Stateless | QStringDecoder::Flag::ConvertInitialBom);
    QString text = decoder(view);
    if (decoder.hasError())
        text = QString::fromLatin1(view);
    uint32_t hash = 0;
    for (const QChar unit : text)
        hash = 31 * hash + unit.unicode();
    return static_cast<int32_t>(hash);
}

int64_t bucketOf(std::string_view element, const SplitPlan& plan)
{
    if (plan.bucketHash == BucketHash::JavaHashCode)
        return (javaHashCode(element) % plan.buckets + plan.buckets) % plan.buckets;
    return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(element.data()), element.size()) % plan.buckets;
}

bool startsWithDate(std::string_view text)
{
    constexpr std::string_view shape = "0000-00-00";
    return std::ranges::equal(text.substr(0, shape.size()), shape,
                              [](char c, char wanted) { return wanted == '0' ? isDigit(c) : c == wanted; });
}

bool skip(std::string_view& text, std::string_view prefix)
{
    const bool found = text.starts_with(prefix);
    if (found)
        text.remove_prefix(prefix.size());
    return found;
}

// In one pass, so that a placeholder inside a key's name stays as it is.
std::string expand(std::string_view pattern, std::string_view key, std::string_view label,
                   std::optional<std::string_view> id)
{
    std::string name;
    while (!pattern.empty()) {
        const size_t plain = std::min(pattern.find('<'), pattern.size());
        name += pattern.substr(0, plain);
        pattern.remove_prefix(plain);
        if (skip(pattern, "<key>"))
            name += key;
        else if (skip(pattern, "<part>"))
            name += label;
        else if (id && skip(pattern, "<id>"))
            name += *id;
        else if (skip(pattern, "<"))
            name += '<';
    }
    return name;
}

// What `name` has where two samples of its form differ by one byte.
std::optional<std::string_view> varyingPart(std::string_view name, std::string_view one, std::string_view other)
{
    const auto at = static_cast<size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
    for (auto colons = std::ranges::count(one.substr(0, at), ':'); colons > 0; --colons)
        takeUntil(name, ':');
    const std::string_view segment = takeUntil(name, ':');
    const size_t start = one.rfind(':', at) + 1;
    const size_t around = std::min(one.find(':', at), one.size()) - start - 1;
    if (segment.size() <= around)
        return std::nullopt;
    return segment.substr(at - start, segment.size() - around);
}

std::string tagFor(std::string_view key)
{
    return '{' + std::to_string(numberInSlot(slotOf(key))) + '}';
}

} // namespace

Layout::Layout(SplitPlan plan)
    : m_plan(std::move(plan))
{
    const auto number = [&](int64_t count) {
        for (int64_t i = 0; i < count; ++i)
            m_labels.push_back(std::to_string(i));
    };
    if (m_plan.strategy == Strategy::Buckets) {
        number(m_plan.buckets);
    } else if (m_plan.strategy == Strategy::ScoreRanges) {
        number(std::ssize(m_plan.bounds) + 1);
    } else if (m_plan.strategy == Strategy::JsonHash) {
        m_labels.emplace_back(JsonHashLabel);
    } else if (m_plan.strategy == Strategy::Groups) {
        std::string rest(RestLabel);
        for (const Group& group : m_plan.groups) {
            if (group.patterns.empty())
                rest = group.name;
            else
                m_labels.push_back(group.name);
        }
        m_labels.push_back(rest);
    }
}

KeyType Layout::partType() const
{
    return m_plan.strategy == Strategy::JsonHash ? KeyType::Hash : m_plan.type;
}

int64_t Layout::ownTtlMs(std::string_view label) const
{
    const auto group = std::ranges::find(m_plan.groups, label, &Group::name);
    return m_plan.strategy == Strategy::Groups && group != m_plan.groups.end() ? group->ttlMs : NoExpiry;
}

std::string Layout::labelFor(std::string_view element, double score) const
{
    switch (m_plan.strategy) {
    case Strategy::Buckets:
        return m_labels[static_cast<size_t>(bucketOf(element, m_plan))];
    case Strategy::ScoreRanges:
        return m_labels[static_cast<size_t>(std::ranges::upper_bound(m_plan.bounds, score) - m_plan.bounds.begin())];
    case Strategy::Periods:
        return m_plan.type == KeyType::List ? periodIn(element) : periodOf(score);
    case Strategy::Groups:
        for (const Group& group : m_plan.groups) {
            if (std::ranges::any_of(group.patterns, [&](const auto& glob) { return matchesPattern(glob, element); }))
                return group.name;
        }
        return m_labels.back();
    case Strategy::JsonHash:
        return m_labels.back();
    default:
        return std::string(element);
    }
}

std::string Layout::periodOf(double time) const
{
    using namespace std::chrono;
    const double scaled = m_plan.timeUnit == TimeUnit::Second ? time * 1000 : time;
    const double local = std::clamp(scaled + m_plan.utcOffsetMinutes * 60'000.0, 0.0, LastMillisecond);
    const year_month_day date(floor<days>(sys_time<milliseconds>(milliseconds(static_cast<int64_t>(local)))));
    const unsigned digits =
        static_cast<unsigned>(int{date.year()}) * 10'000 + unsigned{date.month()} * 100 + unsigned{date.day()};
    std::string label = std::to_string(digits).insert(6, 1, '-').insert(4, 1, '-');
    label.resize(m_plan.period == Period::Day ? 10 : 7);
    return label;
}

std::string Layout::periodIn(std::string_view item) const
{
    const size_t found = item.find(m_plan.timeAfter);
    if (found == std::string_view::npos)
        return std::string(UndatedLabel);
    item.remove_prefix(std::min(item.find_first_not_of(" \":=", found + m_plan.timeAfter.size()), item.size()));
    if (startsWithDate(item))
        return std::string(item.substr(0, m_plan.period == Period::Day ? 10 : 7));
    const auto digits = static_cast<size_t>(std::ranges::find_if_not(item, isDigit) - item.begin());
    if (digits == 0 || digits > MostTimeDigits)
        return std::string(UndatedLabel);
    return periodOf(static_cast<double>(parseNumber(item.substr(0, digits)).value_or(0)));
}

std::string Layout::partKey(std::string_view source, std::string_view label) const
{
    return expand(m_plan.nameTemplate, source, label, m_plan.isFamily ? idOf(source) : std::nullopt);
}

Status Layout::checkPartKey(std::string_view source, std::string_view key) const
{
    if (key == source || (m_plan.isFamily && idOf(key)))
        return fail(Error::Kind::Invalid,
                    QObject::tr("The template names a source: one part would be called “%1”. Change the template.")
                        .arg(nameLabel(key)));
    return {};
}

std::optional<std::string_view> Layout::idOf(std::string_view source) const
{
    std::string_view suffix = m_plan.source;
    const std::string_view prefix = takeUntil(suffix, '*');
    if (!skip(source, prefix) || source.size() <= suffix.size() || !source.ends_with(suffix))
        return std::nullopt;
    source.remove_suffix(suffix.size());
    return source.contains(':') ? std::nullopt : std::optional(source);
}

std::string Layout::sourceWithId(std::string_view id) const
{
    std::string source = m_plan.source;
    return source.replace(source.find('*'), 1, id);
}

// A family's template has a colon between its id and its label. Neither holds one, so each keeps to its own segment.
std::optional<std::string> Layout::sourceOfPart(std::string_view key) const
{
    const std::string sample = partKey(sourceWithId("a"), "a");
    const auto id = varyingPart(key, sample, partKey(sourceWithId("b"), "a"));
    const auto label = varyingPart(key, sample, partKey(sourceWithId("a"), "b"));
    if (!id || !label || !(isFixed() ? hasLabel(*label) : *label == ManifestLabel))
        return std::nullopt;
    std::string source = sourceWithId(*id);
    return partKey(source, *label) == key ? std::optional(std::move(source)) : std::nullopt;
}

bool Layout::hasLabel(std::string_view label) const
{
    if (m_plan.strategy != Strategy::Buckets && m_plan.strategy != Strategy::ScoreRanges)
        return std::ranges::contains(m_labels, label);
    const size_t number = parseNumber<size_t>(label).value_or(m_labels.size());
    return number < m_labels.size() && m_labels[number] == label;
}

std::string Layout::commonPrefix() const
{
    std::string prefix = sourceWithId("a");
    for (const std::string& name : {sourceWithId("b"), partKey(prefix, "a"), partKey(sourceWithId("b"), "b")})
        prefix.erase(std::ranges::mismatch(prefix, name).in1, prefix.end());
    return prefix;
}

std::string keyBeside(std::string_view key, std::string_view purpose)
{
    return "keycleave:" + tagFor(key) + ':' + std::string(purpose) + ':' + std::string(key);
}

std::string oneSlotTemplate(const SplitPlan& plan)
{
    const std::string_view source = plan.source;
    const size_t open = source.find('{');
    const size_t close = source.find('}', open);
    if (close != std::string_view::npos && close > open + 1)
        return std::string(SplitPlan::DefaultTemplate);
    if (plan.isFamily || (!source.empty() && !source.contains('}')))
        return "{<key>}:<part>";
    return tagFor(source) + std::string(SplitPlan::DefaultTemplate);
}

bool matchesPattern(std::string_view pattern, std::string_view name)
{
    const size_t last = pattern.rfind('*');
    if (last == std::string_view::npos)
        return pattern == name;
    const std::string_view suffix = pattern.substr(last + 1);
    pattern = pattern.substr(0, last);
    if (!skip(name, takeUntil(pattern, '*')) || !name.ends_with(suffix))
        return false;
    name.remove_suffix(suffix.size());
    while (!pattern.empty()) {
        const std::string_view piece = takeUntil(pattern, '*');
        const size_t found = name.find(piece);
        if (found == std::string_view::npos)
            return false;
        name.remove_prefix(found + piece.size());
    }
    return true;
}

bool patternsOverlap(std::string_view a, std::string_view b)
{
    if (!a.contains('*'))
        return matchesPattern(b, a);
    if (!b.contains('*'))
        return matchesPattern(a, b);
    // Whatever stands between the stars of one fits into a star of the other, so only the ends can disagree.
    const auto start = [](std::string_view pattern) { return pattern.substr(0, pattern.find('*')); };
    const auto end = [](std::string_view pattern) { return pattern.substr(pattern.rfind('*') + 1); };
    return (start(a).starts_with(start(b)) || start(b).starts_with(start(a)))
        && (end(a).ends_with(end(b)) || end(b).ends_with(end(a)));
}

} // namespace kc
