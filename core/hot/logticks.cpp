#include "core/hot/logticks.h"

#include <array>
#include <cmath>

namespace kc {
namespace {

constexpr size_t MostSlots = HotTimeline::MaxTicks / 2; // each may be followed by a silence
constexpr double LongestSilence = 60;
constexpr double CallsThatShowARate = 100;

HotTick joined(const HotTick& a, const HotTick& b)
{
    HotTick sum = sumOf(std::array<WeightedTick, 2>{{{&a, 1}, {&b, 1}}});
    sum.start = std::min(a.start, b.start);
    sum.end = std::max(a.end, b.end);
    sum.keepHottest();
    return sum;
}

// `run` is an unbroken recording. Its last tick ends with the last call, and may be too short to give a rate.
void addRun(HotTimeline& timeline, std::vector<HotTick> run, double slotLength)
{
    if (HotTick& last = run.back(); run.size() > 1 && last.end - last.start < slotLength / 2) {
        run[run.size() - 2] = joined(run[run.size() - 2], last);
        run.pop_back();
    } else if (run.size() == 1) {
        last.end = std::max(last.end, last.start + (last.allCalls < CallsThatShowARate ? 1 : 0.001));
    }
    for (HotTick& tick : run) {
        tick.sampledSeconds = tick.end - tick.start;
        timeline.add(std::move(tick));
    }
}

} // namespace

int64_t LogTicks::slotOf(double time)
{
    m_origin = m_origin.value_or(time);
    return static_cast<int64_t>(std::floor((time - *m_origin) / m_length));
}

void LogTicks::place(HotTick tick)
{
    const int64_t slot = slotOf(tick.start);
    const auto earlier = m_slots.find(slot);
    m_slots[slot] = earlier == m_slots.end() ? std::move(tick) : joined(earlier->second, tick);
}

void LogTicks::add(HotTick tick)
{
    tick.keepHottest();
    place(std::move(tick));
    while (m_slots.size() > MostSlots) {
        m_length *= 2;
        for (auto& [slot, finer] : std::exchange(m_slots, {}))
            place(std::move(finer));
    }
}

HotTimeline LogTicks::timeline() const
{
    const auto startOf = [this](int64_t slot) { return m_origin.value_or(0) + static_cast<double>(slot) * m_length; };
    HotTimeline timeline;
    std::vector<HotTick> run;
    int64_t previous = 0;
    for (auto [slot, tick] : m_slots) {
        if (!run.empty() && tick.start - run.back().end > std::max(LongestSilence, m_length))
            addRun(timeline, std::exchange(run, {}), m_length);
        if (!run.empty()) {
            run.back().end = startOf(previous + 1);
            tick.start = startOf(slot);
            if (slot > previous + 1)
                run.push_back({.start = startOf(previous + 1), .end = tick.start});
        }
        run.push_back(std::move(tick));
        previous = slot;
    }
    if (!run.empty())
        addRun(timeline, std::move(run), m_length);
    return timeline;
}

} // namespace kc
