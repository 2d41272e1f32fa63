#include "tests/faults/workloads.h"

#include "tests/faults/shape.h"

namespace kc::test {
namespace {

std::vector<Workload> quietWorkloads()
{
    using enum KeyType;
    const std::vector<Group> groups{{"first", {"a*"}}, {"second", {"b*"}}};
    const QStringList groupFlags{"--group", "first=a*", "--group", "second=b*"};
    const QStringList bucketFlags{"--buckets", "5"};
    const int64_t low = FirstScore + 2 * DayMs;
    const int64_t high = FirstScore + 7 * DayMs;
    return {
        {"hash buckets", {.source = "big", .type = Hash, .buckets = 5}, bucketFlags},
        {"set buckets", {.source = "big", .type = Set, .buckets = 5}, bucketFlags},
        {"sorted set buckets", {.source = "big", .type = SortedSet, .buckets = 5}, bucketFlags},
        {"hash groups", {.source = "big", .type = Hash, .strategy = Strategy::Groups, .groups = groups}, groupFlags},
        {"score ranges",
         {.source = "big",
          .type = SortedSet,
          .strategy = Strategy::ScoreRanges,
          .bounds = {static_cast<double>(low), static_cast<double>(high)}},
         {"--score-bounds", QString("%1, %2").arg(low).arg(high)}},
        {"days",
         {.source = "big", .type = SortedSet, .strategy = Strategy::Periods, .timeUnit = TimeUnit::Millisecond},
         {"--period", "day", "--time-unit", "ms", "--utc-offset", "0"}},
        {"family",
         {.source = "user:*", .isFamily = true, .type = Hash, .strategy = Strategy::Groups, .groups = groups},
         QStringList("--family") + groupFlags},
        {"pages",
         {.source = "big", .type = List, .strategy = Strategy::Pages, .pageSize = 100},
         {"--page-size", "100", "--pushes-right"}},
        {"pages pushed left",
         {.source = "big", .type = List, .strategy = Strategy::Pages, .pageSize = 100, .pushesLeft = true},
         {"--page-size", "100", "--pushes-left"}},
        {"chunks",
         {.source = "big", .type = String, .strategy = Strategy::Chunks, .chunkBytes = 1024},
         {"--chunk-bytes", "1k"}},
    };
}

} // namespace

const std::vector<Workload>& workloads()
{
    static const std::vector<Workload> all = [] {
        std::vector<Workload> list;
        for (Workload workload : quietWorkloads()) {
            list.push_back(workload);
            if (workload.plan.type == KeyType::List || workload.plan.type == KeyType::String)
                continue;
            workload.name += ", dual";
            workload.plan.dualWrites = true;
            workload.flags << "--dual-writes";
            list.push_back(workload);
        }
        return list;
    }();
    return all;
}

const Workload& workloadNamed(const QString& name)
{
    return workloads().at(
        static_cast<size_t>(std::ranges::find(workloads(), name, &Workload::name) - workloads().begin()));
}

} // namespace kc::test
