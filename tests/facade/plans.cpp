#include "tests/facade/plans.h"

#include "core/plan/layout.h"

using namespace std::string_literals;

namespace kc::test {
namespace {

using enum KeyType;
using enum Strategy;

// Ends a comment or a literal in one language or another, or looks like a placeholder.
const std::string Hostile = "*/\\u000a\\u0022\"\"\"'''`${x}`%1%2 <part>$&\\\n\r\0\xff\xe2\x80\xa8#//"s;

std::vector<Group> profileGroups(const std::string& rest)
{
    std::vector<Group> groups{{"base", {"name", "visits", "=" + Hostile}},
                              {"contact", {"email", "ph*n*e"}},
                              {"prefs", {"pref_*"}, int64_t{7} * 86'400'000}};
    if (!rest.empty())
        groups.push_back({rest});
    return groups;
}

std::map<QString, SplitPlan> strategyPlans()
{
    const std::vector<double> bounds{-1e300, 0.3, 100, 1e6, 17e8, 12345678901};
    return {
        {"hash buckets dual", {.type = Hash, .dualWrites = true, .buckets = 40}},
        {"hash buckets", {.type = Hash, .buckets = 7, .bucketHash = BucketHash::JavaHashCode}},
        {"family dual",
         {.source = "user:profile:*",
          .isFamily = true,
          .type = Hash,
          .strategy = Groups,
          .nameTemplate = "person:{<id>}:<part>",
          .dualWrites = true,
          .groups = profileGroups("")}},
        {"hostile groups",
         {.source = Hostile,
          .type = Hash,
          .strategy = Groups,
          .nameTemplate = "<key>" + Hostile + "<<part>>",
          .groups = profileGroups(Hostile)}},
        {"set buckets", {.type = Set, .buckets = 5}},
        {"set groups dual",
         {.type = Set,
          .strategy = Groups,
          .dualWrites = true,
          .groups = {{"users", {"user:*"}}, {"other"}, {"bots", {"bot:*", "a*a*a", "b**\xff"}}}}},
        {"zset buckets dual", {.type = SortedSet, .dualWrites = true, .buckets = 3}},
        {"ranges dual", {.type = SortedSet, .strategy = ScoreRanges, .dualWrites = true, .bounds = bounds}},
        {"ranges", {.type = SortedSet, .strategy = ScoreRanges, .bounds = bounds}},
        {"zset days dual", {.type = SortedSet, .strategy = Periods, .dualWrites = true, .utcOffsetMinutes = -330}},
        {"zset months",
         {.type = SortedSet, .strategy = Periods, .period = Period::Month, .timeUnit = TimeUnit::Millisecond}},
        {"pages", {.type = List, .strategy = Pages, .pageSize = 3}},
        {"pages left", {.type = List, .strategy = Pages, .pageSize = 2, .pushesLeft = true}},
        {"list days", {.type = List, .strategy = Periods, .utcOffsetMinutes = 480, .timeAfter = "at"}},
        {"list months left",
         {.type = List, .strategy = Periods, .period = Period::Month, .timeAfter = "at", .pushesLeft = true}},
        {"chunks", {.type = String, .strategy = Chunks, .chunkBytes = 8}},
        {"json hash", {.type = String, .strategy = JsonHash}},
        {"json keys", {.type = String, .strategy = JsonKeys}},
    };
}

std::map<QString, Sample> makeSamples()
{
    std::map<QString, Sample> all{
        {"live hash", {{.type = Hash, .dualWrites = true, .buckets = 8}}},
        {"live ranges",
         {{.type = SortedSet, .strategy = ScoreRanges, .dualWrites = true, .bounds = {20, 50, 200, 1e6}}}},
        {"final hash", {{.type = Hash, .buckets = 4}, FacadeForm::Final}},
        {"final pages", {{.type = List, .strategy = Pages, .pageSize = 3}, FacadeForm::Final}},
        {"1 hasty", {{.type = Hash, .deadlineMs = 300, .buckets = 4}}},
        {"hostile time", {{.type = List, .strategy = Periods, .timeAfter = Hostile}}},
        {"leading time", {{.type = List, .strategy = Periods, .timeUnit = TimeUnit::Millisecond}}},
    };
    for (const auto& [name, plan] : strategyPlans())
        all[name] = {plan};
    for (auto& [name, sample] : all) {
        SplitPlan& plan = sample.plan;
        if (!plan.source.empty())
            continue;
        plan.source = name.toStdString();
        if (plan.dualWrites)
            plan.nameTemplate = oneSlotTemplate(plan);
    }
    return all;
}

} // namespace

const std::map<QString, Sample>& samples()
{
    static const std::map<QString, Sample> all = makeSamples();
    return all;
}

QStringList everyStrategy()
{
    QStringList names;
    for (const auto& entry : strategyPlans())
        names << entry.first;
    return names;
}

} // namespace kc::test
