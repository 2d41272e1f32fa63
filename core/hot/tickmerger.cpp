#include "core/hot/tickmerger.h"

namespace kc {
namespace {

constexpr double LongestWait = 3;
constexpr double ShortestSpan = 0.5;

} // namespace

void TickMerger::add(const QString& node, HotTick tick)
{
    m_nodes[node].end = tick.end;
    if (tick.end > m_end)
        m_nodes[node].ticks.push_back(std::move(tick));
}

std::optional<HotTick> TickMerger::take(double now, bool isLast)
{
    double start = std::numeric_limits<double>::max();
    double end = 0;
    for (const auto& [name, node] : m_nodes) {
        if (!node.ticks.empty()) {
            start = std::min(start, std::max(m_end, node.ticks.front().start));
            end = std::max(end, node.end);
        }
    }
    for (const auto& [name, node] : m_nodes) {
        if (node.isExpected && !isLast)
            end = std::min(end, std::max(node.end, now - LongestWait));
    }
    if (end - start <= (isLast ? 0 : ShortestSpan))
        return std::nullopt;

    // A node that covers only some of the span is taken to have kept its rate for the rest.
    const auto overlap = [&](const HotTick& tick) {
        return std::max(0.0, std::min(end, tick.end) - std::max(start, tick.start));
    };
    std::vector<WeightedTick> parts;
    for (const auto& [name, node] : m_nodes) {
        double covered = 0;
        for (const HotTick& tick : node.ticks)
            covered += overlap(tick);
        for (const HotTick& tick : node.ticks) {
            if (overlap(tick) > 0)
                parts.push_back({&tick, overlap(tick) / (tick.end - tick.start) * (end - start) / covered});
        }
    }
    HotTick merged = sumOf(parts);
    merged.start = start;
    merged.end = m_end = end;
    merged.sampledSeconds = end - start;
    for (auto& [name, node] : m_nodes)
        std::erase_if(node.ticks, [&](const HotTick& tick) { return tick.end <= end; });
    return merged;
}

} // namespace kc
