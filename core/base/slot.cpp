#include "core/base/slot.h"

#include <array>
#include <cstdint>
#include <string>

namespace kc {
namespace {

// CRC-16/XMODEM. Row n is for a byte with n more after it, so that four are taken at a time.
constexpr auto CrcTables = [] {
    std::array<std::array<uint16_t, 256>, 4> tables{};
    for (unsigned byte = 0; byte < 256; ++byte) {
        unsigned crc = byte << 8U;
        for (auto& table : tables) {
            for (int bit = 0; bit < 8; ++bit)
                crc = (crc << 1U ^ ((crc & 0x8000U) != 0 ? 0x1021U : 0)) & 0xffffU;
            table[byte] = static_cast<uint16_t>(crc);
        }
    }
    return tables;
}();

std::string_view hashedPart(std::string_view key)
{
    const size_t open = key.find('{');
    if (open == std::string_view::npos)
        return key;
    const size_t close = key.find('}', open);
    return close == std::string_view::npos || close == open + 1 ? key : key.substr(open + 1, close - open - 1);
}

} // namespace

size_t slotOf(std::string_view key)
{
    const std::string_view bytes = hashedPart(key);
    const auto byte = [&](size_t at) { return static_cast<unsigned char>(bytes[at]); };
    unsigned crc = 0;
    size_t at = 0;
    for (; at + 4 <= bytes.size(); at += 4)
        crc = CrcTables[3][byte(at) ^ crc >> 8U] ^ CrcTables[2][byte(at + 1) ^ (crc & 0xffU)]
            ^ CrcTables[1][byte(at + 2)] ^ CrcTables[0][byte(at + 3)];
    for (; at < bytes.size(); ++at)
        crc = (crc << 8U & 0xffffU) ^ CrcTables[0][byte(at) ^ crc >> 8U];
    return crc % SlotCount;
}

int numberInSlot(size_t slot)
{
    static const auto numbers = [] {
        constexpr int lastNeeded = 109'757;
        std::vector<int> found(SlotCount);
        for (int number = lastNeeded; number >= 0; --number)
            found[slotOf(std::to_string(number))] = number;
        return found;
    }();
    return numbers[slot];
}

std::vector<size_t> slotsIn(const SlotSet& set)
{
    std::vector<size_t> found;
    for (size_t slot = 0; slot < SlotCount; ++slot) {
        if (set[slot])
            found.push_back(slot);
    }
    return found;
}

} // namespace kc
