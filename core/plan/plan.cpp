#include "core/plan/plan.h"

#include "core/base/bytes.h"
#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/plan/layout.h"

#include <QObject>

#include <cmath>

namespace kc {
namespace {

constexpr size_t MostPatterns = 1000;
constexpr size_t LongestTemplate = 1000;
constexpr int64_t LargestPage = 100'000;
constexpr int64_t LargestChunk = 8 * MiB;
constexpr int64_t ShortestDeadlineMs = 20;
constexpr int64_t LongestDeadlineMs = 600'000;
constexpr int64_t LongestTtlMs = int64_t{100} * 365 * 86'400'000;

std::unexpected<Error> invalid(QString message)
{
    return fail(Error::Kind::Invalid, std::move(message));
}

Status checkRange(int64_t value, int64_t most, const QString& what)
{
    if (value < 1 || value > most)
        return invalid(
            QObject::tr("%1 must be from 1 to %2, not %3.").arg(what, formatCount(most), formatCount(value)));
    return {};
}

size_t occurrences(std::string_view text, std::string_view word)
{
    size_t count = 0;
    for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
        ++count;
    return count;
}

Status checkApart(const Group& one, const Group& other)
{
    if (one.name == other.name)
        return invalid(QObject::tr("Two groups are named “%1”. Give each its own name.").arg(nameLabel(one.name)));
    if (one.patterns.empty() && other.patterns.empty())
        return invalid(QObject::tr("The groups “%1” and “%2” overlap: both take the rest. Give one of them a pattern.")
                           .arg(nameLabel(one.name), nameLabel(other.name)));
    for (const std::string& a : one.patterns) {
        for (const std::string& b : other.patterns) {
            if (patternsOverlap(a, b))
                return invalid(
                    QObject::tr("The groups “%1” and “%2” overlap: one name can match both “%3” and “%4”. Narrow one.")
                        .arg(nameLabel(one.name), nameLabel(other.name), nameLabel(a), nameLabel(b)));
        }
    }
    return {};
}

Status checkGroups(const SplitPlan& plan)
{
    size_t patterns = 0;
    for (const Group& group : plan.groups)
        patterns += group.patterns.size();
    if (patterns == 0)
        return invalid(QObject::tr("Name at least one group, and the fields or members that belong to it."));
    if (patterns > MostPatterns || plan.groups.size() > MostPatterns)
        return invalid(QObject::tr("Groups may have %1 patterns in all. Use * to cover many names with one.")
                           .arg(formatCount(MostPatterns)));

    std::vector<Group> groups = plan.groups;
    if (std::ranges::none_of(groups, [](const Group& group) { return group.patterns.empty(); }))
        groups.push_back({std::string(Layout::RestLabel)});
    for (auto group = groups.begin(); group != groups.end(); ++group) {
        if (group->name.empty() || group->name == Layout::ManifestLabel)
            return invalid(QObject::tr("Give every group a name."));
        if (plan.isFamily && group->name.contains(':'))
            return invalid(QObject::tr("In a family, a group's name cannot hold a colon, as “%1” does.")
                               .arg(nameLabel(group->name)));
        if (group->ttlMs != NoExpiry)
            KC_TRY(checkRange(group->ttlMs, LongestTtlMs, QObject::tr("A group's TTL in milliseconds")));
        for (auto other = groups.begin(); other != group; ++other)
            KC_TRY(checkApart(*other, *group));
    }
    return {};
}

Status checkBounds(const std::vector<double>& bounds)
{
    KC_TRY(checkRange(std::ssize(bounds), SplitPlan::MostParts - 1, QObject::tr("The number of score bounds")));
    if (!std::ranges::all_of(bounds, [](double bound) { return std::isfinite(bound); })
        || std::ranges::adjacent_find(bounds, std::greater_equal()) != bounds.end())
        return invalid(QObject::tr("Score bounds must be finite numbers, each greater than the one before."));
    return {};
}

Status checkStrategy(const SplitPlan& plan)
{
    switch (plan.strategy) {
    case Strategy::Buckets:
        return checkRange(plan.buckets, SplitPlan::MostParts, QObject::tr("The number of buckets"));
    case Strategy::Groups:
        return checkGroups(plan);
    case Strategy::ScoreRanges:
        return checkBounds(plan.bounds);
    case Strategy::Pages:
        return checkRange(plan.pageSize, LargestPage, QObject::tr("The page size"));
    case Strategy::Chunks:
        return checkRange(plan.chunkBytes, LargestChunk, QObject::tr("The chunk size in bytes"));
    case Strategy::Periods:
        if (plan.utcOffsetMinutes < -14 * 60 || plan.utcOffsetMinutes > 14 * 60)
            return invalid(QObject::tr("The offset from UTC must be within 14 hours."));
        return {};
    default:
        return {};
    }
}

Status checkFamilyNames(const SplitPlan& plan)
{
    const std::string_view names = plan.nameTemplate;
    if (occurrences(plan.source, "*") != 1)
        return invalid(QObject::tr("A family's pattern needs exactly one *, where the id stands: user:*:profile."));
    if (occurrences(names, "<key>") + occurrences(names, "<id>") != 1 || occurrences(names, "<part>") != 1)
        return invalid(QObject::tr("The parts of different keys would collide. A family's template needs <part> once, "
                                   "and either <id> or <key> once."));
    const Layout layout(plan);
    const std::string source = layout.sourceWithId("123");
    const std::string label = layout.isFixed() ? layout.fixedLabels().front() : std::string(Layout::ManifestLabel);
    if (layout.sourceOfPart(layout.partKey(source, label)) != source)
        return invalid(
            QObject::tr("The parts of different keys could collide. Put a colon between the id and <part>."));
    return {};
}

Status checkNames(const SplitPlan& plan)
{
    const std::string_view names = plan.nameTemplate;
    if (names.size() > LongestTemplate)
        return invalid(QObject::tr("A template may be up to %1 bytes long.").arg(formatCount(LongestTemplate)));
    if (names == "<key>" || names == plan.source)
        return invalid(QObject::tr("The template names the source itself. Add <part>, as in <key>:<part>."));
    if (occurrences(names, "<part>") == 0 && (plan.strategy != Strategy::JsonHash || names.empty()))
        return invalid(QObject::tr("The parts would collide: the template gives them all one name. Add <part>."));
    if (!plan.isFamily && occurrences(names, "<id>") > 0)
        return invalid(QObject::tr("Only a family's template can use <id>. Use <key>."));
    if (plan.isFamily)
        KC_TRY(checkFamilyNames(plan));

    // Labels that the data will give are checked as they are met.
    const Layout layout(plan);
    const std::string source = plan.isFamily ? layout.sourceWithId("7") : plan.source;
    for (const std::string& label : layout.isFixed() ? layout.fixedLabels() : std::vector<std::string>{"0"})
        KC_TRY(layout.checkPartKey(source, layout.partKey(source, label)));
    return {};
}

} // namespace

Status SplitPlan::check() const
{
    KC_TRY(checkSplittable(type));
    if (const auto fitting = strategiesFor(type); !std::ranges::contains(fitting, strategy)) {
        QStringList titles;
        for (const Strategy other : fitting)
            titles << strategyTitle(other, type);
        return invalid(QObject::tr("“%1” does not fit a %2. Choose from: %3.")
                           .arg(strategyTitle(strategy, type), typeLabel(type).toLower(), titles.join("; ")));
    }
    if (dualWrites && !allowsDualWrites(type))
        return invalid(QObject::tr("Lists and strings cannot be split with dual writes. Use quiet mode."));
    if (deadlineMs < ShortestDeadlineMs || deadlineMs > LongestDeadlineMs)
        return invalid(QObject::tr("The deadline must be from 20 ms to 10 minutes."));
    KC_TRY(checkStrategy(*this));
    return checkNames(*this);
}

std::vector<Strategy> strategiesFor(KeyType type)
{
    using enum Strategy;
    switch (type) {
    case KeyType::Hash:
    case KeyType::Set:
        return {Buckets, Groups};
    case KeyType::SortedSet:
        return {Buckets, ScoreRanges, Periods};
    case KeyType::List:
        return {Pages, Periods};
    case KeyType::String:
        return {Chunks, JsonHash, JsonKeys};
    default:
        return {};
    }
}

Status checkSplittable(KeyType type)
{
    if (type == KeyType::Stream)
        return fail(Error::Kind::Denied,
                    QObject::tr("A stream cannot be split: its ids, consumer groups and pending entries belong to one "
                                "key. Trim it with XTRIM, or have the application write to several streams."));
    if (strategiesFor(type).empty())
        return fail(Error::Kind::Denied,
                    QObject::tr("A key of the type “%1” cannot be split: only its module knows what is inside it.")
                        .arg(fromUtf8(typeName(type))));
    return {};
}

bool allowsDualWrites(KeyType type)
{
    return type == KeyType::Hash || type == KeyType::Set || type == KeyType::SortedSet;
}

} // namespace kc
