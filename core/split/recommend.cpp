#include "core/split/recommend.h"

#include "core/base/units.h"
#include "core/split/survey.h"
#include "core/transfer/family.h"
#include "core/transfer/keyreader.h"

#include <QObject>
#include <QRegularExpression>

#include <cmath>

namespace kc {
namespace {

constexpr size_t SampleSize = 1000;
constexpr size_t FamilySampleSize = 25;
constexpr size_t SampleBytes = 256 * KiB;
constexpr size_t LongestSample = 4096;

// A fifth of the default thresholds for a hash, so a key can grow fivefold before a part is big.
constexpr int64_t ElementsPerPart = 1000;
constexpr int64_t BytesPerPart = 200 * KiB;
constexpr int64_t MostSuggestedBuckets = 65536;
constexpr size_t MostSuggestedGroups = 8;
constexpr int64_t MostSuggestedRanges = 64;

int64_t partsWanted(const SourceFacts& facts)
{
    return std::clamp<int64_t>(std::max(facts.length / ElementsPerPart, facts.bytes / BytesPerPart) + 1, 2,
                               std::max<int64_t>(facts.length, 2));
}

std::optional<TimeUnit> timeUnitOf(double time)
{
    constexpr double year2001 = 1e9;
    constexpr double year2096 = 4e9;
    if (time >= year2001 && time < year2096)
        return TimeUnit::Second;
    return time >= 1000 * year2001 && time < 1000 * year2096 ? std::optional(TimeUnit::Millisecond) : std::nullopt;
}

bool scoresAreTimes(const SourceFacts& facts)
{
    return !facts.scores.empty() && timeUnitOf(facts.scores[0]) && std::ranges::all_of(facts.scores, [&](double score) {
        return timeUnitOf(score) == timeUnitOf(facts.scores[0]);
    });
}

// The commonest prefixes up to a separator, or else the first names themselves.
std::vector<Group> suggestedGroups(const SourceFacts& facts)
{
    std::map<std::string, int64_t> counts;
    for (const std::string& name : facts.sample) {
        const size_t end = name.find_first_of(":_.-/*");
        if (end != std::string::npos && end > 0 && name[end] != '*')
            ++counts[name.substr(0, end + 1)];
    }
    std::vector<std::pair<std::string, int64_t>> prefixes(counts.begin(), counts.end());
    std::ranges::stable_sort(prefixes, std::greater(), [](const auto& prefix) { return prefix.second; });
    std::vector<Group> groups;
    for (const auto& [prefix, count] : prefixes) {
        const std::string name = prefix.substr(0, prefix.size() - 1);
        if (groups.size() < MostSuggestedGroups && count > 1 && name != Layout::RestLabel
            && !std::ranges::contains(groups, name, &Group::name))
            groups.push_back({name, {prefix + '*'}});
    }
    if (groups.empty() && !facts.sample.empty()) {
        std::vector<std::string> names = facts.sample;
        std::ranges::sort(names);
        names.resize(std::clamp<size_t>(names.size() / 2, 1, MostSuggestedGroups));
        groups.push_back({"base", std::move(names)});
    }
    return groups;
}

// Near the sample's quantiles, and no more exact than it takes to tell them apart.
std::vector<double> suggestedBounds(const SourceFacts& facts)
{
    std::vector<double> scores = facts.scores;
    std::erase_if(scores, [](double score) { return !std::isfinite(score); });
    std::ranges::sort(scores);
    std::vector<double> bounds;
    const auto parts = static_cast<size_t>(std::min(partsWanted(facts), MostSuggestedRanges));
    for (size_t i = 1; i < parts && !scores.empty(); ++i) {
        const double score = scores[i * scores.size() / parts];
        const double gap = score - scores[(i - 1) * scores.size() / parts];
        const int digits = gap > 0 && score != 0 ? static_cast<int>(std::log10(std::abs(score) / gap)) + 3 : 17;
        const double bound = QString::number(score, 'g', std::clamp(digits, 2, 17)).toDouble();
        if (bounds.empty() || bound > bounds.back())
            bounds.push_back(bound);
    }
    return bounds.empty() ? std::vector{0.0} : bounds;
}

void suggestTime(const SourceFacts& facts, SplitPlan& plan)
{
    if (!facts.scores.empty()) {
        plan.timeUnit = timeUnitOf(facts.scores[0]).value_or(TimeUnit::Second);
        const auto [least, most] = std::ranges::minmax(facts.scores);
        const double months = (most - least) / (plan.timeUnit == TimeUnit::Second ? 2.6e6 : 2.6e9);
        plan.period = months >= static_cast<double>(partsWanted(facts)) ? Period::Month : Period::Day;
    } else if (!facts.sample.empty()) {
        static const QRegularExpression time(R"((?:^|("?\w+"?)[ ":=]+)(\d{4}-\d\d-\d\d|[1-3]\d{9}(\d{3})?(?!\d)))");
        const QRegularExpressionMatch match =
            time.match(QString::fromLatin1(QByteArray::fromStdString(facts.sample[0])));
        plan.timeAfter = match.captured(1).toLatin1().toStdString();
        plan.timeUnit = match.capturedLength(3) > 0 ? TimeUnit::Millisecond : TimeUnit::Second;
    }
}

// A few keys of another type may match too, and which a scan finds first is chance.
Result<std::string> typicalOfFamily(KeyReader& reader, const std::string& pattern)
{
    if (std::ranges::count(pattern, '*') != 1)
        return fail(
            SplitPlan{.source = pattern, .isFamily = true, .type = KeyType::Hash, .buckets = 1}.check().error());
    const Layout layout({.source = pattern, .isFamily = true});
    std::vector<std::string> found;
    KC_TRY(scanKeys(reader.link(), globForPrefix(pattern.substr(0, pattern.find('*'))), [&](std::string_view key) {
        if (layout.idOf(key))
            found.emplace_back(key);
        return found.size() < FamilySampleSize;
    }));
    if (found.empty())
        return fail(missingKey(pattern, true));
    KC_LET(keys, reader.probe(found));
    const auto keysLike = [&](const KeyProbe& key) { return std::ranges::count(keys, key.type, &KeyProbe::type); };
    return std::ranges::max(keys, {}, keysLike).key;
}

} // namespace

Result<SourceFacts> inspectSource(const Endpoint& endpoint, const KeyRef& key, bool isFamily, JobControl& control)
{
    Guarded<SplitProgress> progress;
    Meter meter(progress);
    Link link(endpoint, key.database, Pace::Auto, control, meter);
    KeyReader reader(link);
    KC_TRY(link.open());
    KC_LET(name, isFamily ? typicalOfFamily(reader, key.name) : key.name);
    KC_LET(kind, reader.probe({&name, 1}));
    if (!kind[0].exists())
        return fail(missingKey(name, false));
    KC_TRY(checkSplittable(kind[0].type));
    KC_LET(source, reader.probe({&name, 1}, kind[0].type));

    SourceFacts facts{key, isFamily, link.deployment().isCluster(), kind[0].type, source[0].length};
    size_t bytes = 0;
    const Status read = reader.read(source, [&](std::span<const Found> found) -> Status {
        for (const Found& one : found) {
            facts.sample.emplace_back(one.element.name.substr(0, LongestSample));
            bytes += one.element.name.size() + one.element.value.size();
            if (facts.type == KeyType::SortedSet)
                facts.scores.push_back(scoreOf(one.element.value));
        }
        return facts.sample.size() < SampleSize && bytes < SampleBytes ? Status() : fail(Error::Kind::Stopped, {});
    });
    if (!read && (read.error().kind != Error::Kind::Stopped || control.isStopped()))
        return fail(read.error());
    facts.bytes = facts.type == KeyType::String
        ? facts.length
        : static_cast<int64_t>(bytes / std::max<size_t>(facts.sample.size(), 1)) * facts.length;
    return facts;
}

SplitPlan suggestedPlan(const SourceFacts& facts, Strategy strategy)
{
    SplitPlan plan{.database = facts.key.database,
                   .source = facts.key.name,
                   .isFamily = facts.isFamily,
                   .type = facts.type,
                   .strategy = strategy};
    const auto parts = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(partsWanted(facts))));
    if (strategy == Strategy::Buckets)
        plan.buckets = std::min(parts, MostSuggestedBuckets);
    else if (strategy == Strategy::Groups)
        plan.groups = suggestedGroups(facts);
    else if (strategy == Strategy::ScoreRanges)
        plan.bounds = suggestedBounds(facts);
    else if (strategy == Strategy::Periods)
        suggestTime(facts, plan);
    else if (strategy == Strategy::Chunks)
        plan.chunkBytes = 250 * KiB; // just under a size class of the allocator
    if (strategy == Strategy::Pages) {
        const int64_t fitting = BytesPerPart * facts.length / std::max<int64_t>(facts.bytes, 1);
        plan.pageSize =
            std::max(std::clamp<int64_t>(fitting, 1, ElementsPerPart), facts.length / (SplitPlan::MostParts / 2));
    }
    return plan;
}

Recommendation recommend(const SourceFacts& facts)
{
    if (scoresAreTimes(facts)) {
        SplitPlan plan = suggestedPlan(facts, Strategy::Periods);
        const auto [least, most] = std::ranges::minmax(facts.scores);
        const double days = (most - least) / (plan.timeUnit == TimeUnit::Second ? 86'400 : 86'400'000);
        if (4 * days >= static_cast<double>(partsWanted(facts)))
            return {
                std::move(plan),
                QObject::tr("The scores are times, so a range reads few parts and old periods can be dropped whole.")};
    }
    if (facts.isFamily && facts.type == KeyType::Hash && facts.length < ElementsPerPart)
        return {suggestedPlan(facts, Strategy::Groups),
                QObject::tr("These hashes have few fields, so the gain is in reading only the group that is needed. "
                            "Put the fields that are used together in one group.")};
    SplitPlan plan = suggestedPlan(facts, strategiesFor(facts.type).at(0));
    if (plan.strategy == Strategy::Pages)
        return {plan, QObject::tr("Pages keep the list first in, first out, and more are added as it grows.")};
    if (plan.strategy == Strategy::Chunks)
        return {plan, QObject::tr("Chunks work for any bytes, and more are added as the value grows.")};
    return {plan,
            QObject::tr("%1 buckets hold about %2 elements each, which leaves room to grow at least fivefold.")
                .arg(formatCount(plan.buckets), formatCount(std::max<int64_t>(facts.length / plan.buckets, 1)))};
}

} // namespace kc
