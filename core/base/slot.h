#pragma once

#include <bitset>
#include <string_view>
#include <vector>

namespace kc {

// A cluster spreads its keys over this many slots. Any other server is treated as one shard that holds them all.
constexpr size_t SlotCount = 16384;
using SlotSet = std::bitset<SlotCount>;

size_t slotOf(std::string_view key);
// The least number whose decimal digits hash to this slot. In braces, it puts any name there.
int numberInSlot(size_t slot);
std::vector<size_t> slotsIn(const SlotSet& set);

inline double shareOf(const SlotSet& set)
{
    return static_cast<double>(set.count()) / SlotCount;
}

} // namespace kc
