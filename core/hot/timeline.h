#pragma once

#include "core/keys/keyref.h"

#include <QString>

#include <limits>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace kc {

// Estimated calls on one key: counts in a tick, calls a second in a ranking.
struct KeyHeat {
    KeyRef key;
    double reads = 0;
    double writes = 0;
    QString shard; // its primary; empty outside a cluster

    double calls() const { return reads + writes; }
};

// The hottest keys of about one second. Times are seconds since the epoch.
struct HotTick {
    static constexpr size_t MostKeys = 250;
    double start = 0;
    double end = 0;
    double sampledSeconds = 0; // less than the span where ticks with a gap between them were merged
    double allCalls = 0;       // of the server's clients, with or without a key
    std::vector<KeyHeat> keys; // hottest first
    std::map<QString, double> shardCalls;

    // Sorts the keys and drops the coldest, to a fixed budget.
    void keepHottest();
};

struct WeightedTick {
    const HotTick* tick;
    double weight;
};

// The calls of several ticks together. Times are left for the caller.
HotTick sumOf(std::span<const WeightedTick> ticks);

struct CallRate {
    double time = 0;
    double reads = 0;
    double writes = 0;
    bool followsGap = false;
};

struct HotRanking {
    double seconds = 0;
    double allCalls = 0; // a second
    std::vector<KeyHeat> keys;

    std::map<QString, double> shardCalls;

    // All the calls that the key's shard serves.
    double callsAround(const KeyHeat& heat) const
    {
        return shardCalls.contains(heat.shard) ? shardCalls.at(heat.shard) : allCalls;
    }
    double shareOf(const KeyHeat& heat) const { return heat.calls() / std::max(callsAround(heat), heat.calls()); }
};

// A watch's history, in bounded memory: when it is full, its older half is merged into ticks twice as long.
// Copies share their ticks.
class HotTimeline {
public:
    static constexpr size_t MaxTicks = 600;

    void add(HotTick tick);
    const std::vector<std::shared_ptr<const HotTick>>& ticks() const { return m_ticks; }

    // Mean rates over the ticks that overlap the span.
    HotRanking rank(double from = 0, double to = std::numeric_limits<double>::max()) const;

    // The key's rates in each tick; zero where it was not among the hottest.
    std::vector<CallRate> series(const KeyRef& key) const;

private:
    std::vector<std::shared_ptr<const HotTick>> m_ticks;
};

} // namespace kc
