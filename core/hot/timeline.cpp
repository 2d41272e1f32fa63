#include "core/hot/timeline.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace kc {
namespace {

constexpr size_t NameBytesPerTick = 65536;
constexpr size_t KeysPerRanking = 1000;

void sortHottestFirst(std::vector<KeyHeat>& keys, size_t limit)
{
    const auto kept = keys.begin() + static_cast<ptrdiff_t>(std::min(limit, keys.size()));
    std::partial_sort(keys.begin(), kept, keys.end(), [](const KeyHeat& a, const KeyHeat& b) {
        return a.calls() != b.calls() ? a.calls() > b.calls() : a.key < b.key;
    });
    keys.erase(kept, keys.end());
}

HotTick sum(std::span<const std::shared_ptr<const HotTick>> ticks)
{
    std::vector<WeightedTick> whole;
    for (const auto& tick : ticks)
        whole.push_back({tick.get(), 1});
    HotTick total = sumOf(whole);
    total.start = ticks.front()->start;
    total.end = ticks.back()->end;
    for (const auto& tick : ticks)
        total.sampledSeconds += tick->sampledSeconds;
    return total;
}

} // namespace

HotTick sumOf(std::span<const WeightedTick> ticks)
{
    HotTick total;
    absl::flat_hash_map<std::pair<int, std::string_view>, size_t> places;
    for (const auto& [tick, weight] : ticks) {
        total.allCalls += weight * tick->allCalls;
        for (const auto& [shard, calls] : tick->shardCalls)
            total.shardCalls[shard] += weight * calls;
        for (const KeyHeat& heat : tick->keys) {
            const auto [place, isNew] = places.try_emplace({heat.key.database, heat.key.name}, total.keys.size());
            if (isNew)
                total.keys.push_back({heat.key});
            KeyHeat& summed = total.keys[place->second];
            summed.reads += weight * heat.reads;
            summed.writes += weight * heat.writes;
            summed.shard = heat.shard;
        }
    }
    return total;
}

void HotTick::keepHottest()
{
    sortHottestFirst(keys, MostKeys);
    size_t nameBytes = 0;
    std::erase_if(keys, [&](const KeyHeat& heat) { return (nameBytes += heat.key.name.size()) > NameBytesPerTick; });
    keys.shrink_to_fit();
}

void HotTimeline::add(HotTick tick)
{
    tick.keepHottest();
    m_ticks.push_back(std::make_shared<const HotTick>(std::move(tick)));
    if (m_ticks.size() <= MaxTicks)
        return;
    for (size_t merged = 0; merged < MaxTicks / 4; ++merged) {
        HotTick pair = sum(std::span(m_ticks).subspan(2 * merged, 2));
        pair.keepHottest();
        m_ticks[merged] = std::make_shared<const HotTick>(std::move(pair));
    }
    m_ticks.erase(m_ticks.begin() + MaxTicks / 4, m_ticks.begin() + MaxTicks / 2);
}

std::vector<CallRate> HotTimeline::series(const KeyRef& key) const
{
    std::vector<CallRate> rates;
    for (const auto& tick : m_ticks) {
        const auto heat = std::ranges::find(tick->keys, key, &KeyHeat::key);
        const bool followsGap = !rates.empty() && tick->start > rates.back().time + 0.5;
        rates.push_back({tick->end, 0, 0, followsGap});
        if (heat != tick->keys.end()) {
            rates.back().reads = heat->reads / tick->sampledSeconds;
            rates.back().writes = heat->writes / tick->sampledSeconds;
        }
    }
    return rates;
}

HotRanking HotTimeline::rank(double from, double to) const
{
    const auto first = std::ranges::partition_point(m_ticks, [&](const auto& tick) { return tick->end <= from; });
    const auto last = std::partition_point(first, m_ticks.end(), [&](const auto& tick) { return tick->start < to; });
    if (first == last)
        return {};
    HotTick total = sum({first, last});
    sortHottestFirst(total.keys, KeysPerRanking);
    for (KeyHeat& heat : total.keys) {
        heat.reads /= total.sampledSeconds;
        heat.writes /= total.sampledSeconds;
    }
    for (auto& [shard, calls] : total.shardCalls)
        calls /= total.sampledSeconds;
    return {total.sampledSeconds, total.allCalls / total.sampledSeconds, std::move(total.keys),
            std::move(total.shardCalls)};
}

} // namespace kc
