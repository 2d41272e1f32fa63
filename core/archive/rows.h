#pragma once

#include "core/journal/digest.h"

#include <string>
#include <vector>

namespace kc::archive {

// One element of a key, or one fact about a stream.
using Row = std::vector<std::string>;

enum class Section {
    Items,     // a slice; field, value, expiry if any; item; member; member, score; or id, field, value…
    Ids,       // last id, entries added, greatest deleted id
    Groups,    // name, last delivered id, entries read
    Consumers, // group, name
    Pending,   // group, id, consumer, time of delivery, deliveries
};

// Some rows of one key, in order.
struct Slice {
    std::string key;
    KeyType type = KeyType::Unknown;
    Section section = Section::Items;
    std::vector<Row> rows;
};

// Follows a key's last slice.
struct KeyEnd {
    std::string key;
    KeyType type = KeyType::Unknown;
    int64_t length = 0;
    int64_t expiryMs = NoExpiry;
    bool isExact = true; // nothing wrote to the key while it was read
};

// How far an archive has been written, between keys.
struct Mark {
    int64_t bytes = 0;
    int64_t crc = 0;
    int64_t keys = 0;
};

constexpr auto FormatName = "keycleave-archive";
constexpr int FormatVersion = 1;
constexpr std::array SectionNames{"items", "ids", "groups", "consumers", "pending"};

constexpr bool canHold(KeyType type)
{
    return type >= KeyType::String && type <= KeyType::Stream;
}

int64_t extendCrc(int64_t crc, std::string_view bytes);

// For any type but a stream. The element points into the row.
Element elementOf(KeyType type, const Row& row);
Row rowOf(KeyType type, const Element& element);

// Leaves out what changes by itself: TTLs, and a stream's times of delivery.
void addToDigest(KeyDigest& digest, const Slice& slice);

} // namespace kc::archive
