#pragma once

#include "core/redis/pacer.h"
#include "core/topology/deployment.h"

namespace kc {

// The evidence of heat that a server keeps itself. None of them counts calls.
enum class HeatSource : uint8_t { HotKeys, Frequency, Slots };

std::string_view sourceName(HeatSource source); // "hotkeys", as options and exports have it
QString sourceTitle(HeatSource source);
QString explainSource(HeatSource source); // what it measures, and what it does not

// What one source says of one key or slot. What it does not measure is empty.
struct HeatReading {
    HeatSource source = HeatSource::HotKeys;
    std::optional<std::string> key;
    std::optional<int> database; // HOTKEYS merges them
    std::optional<size_t> slot;
    QString node;
    std::optional<double> cpuShare; // of one core
    std::optional<double> bytesPerSecond;
    std::optional<int64_t> frequency;
    std::optional<int64_t> keyCount;
    std::vector<std::string> someKeys; // of the slot
    double share = 0;                  // of what the source measured on its node
};

struct HeatOptions {
    Seconds duration = 5s;
    Pace pace = Pace::Auto;
};

// What one source gives on one node.
struct NodeHeat {
    std::vector<HeatReading> readings;
    QStringList notes;
};

// Each fails with Error::Kind::Denied, saying why, where the node does not have that source. What was measured before
// a failure or a stop is left in `heat`.
Status readHotKeys(const Node& node, const HeatOptions& options, NodeHeat& heat, JobControl& control);
Status scanFrequencies(const Node& node, const Shard& shard, const HeatOptions& options, NodeHeat& heat,
                       JobControl& control);
Status readSlotLoad(const Node& node, const Shard& shard, const HeatOptions& options, NodeHeat& heat,
                    JobControl& control);

} // namespace kc
