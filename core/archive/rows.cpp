#include "core/archive/rows.h"

#include "core/base/bytes.h"

#include <isa-l/crc.h>

namespace kc::archive {

int64_t extendCrc(int64_t crc, std::string_view bytes)
{
    return crc32_gzip_refl(static_cast<uint32_t>(crc), reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

Element elementOf(KeyType type, const Row& row)
{
    const bool hasExpiry = type == KeyType::Hash && row.size() > 2;
    return {row[0], row.size() > 1 ? row[1] : std::string_view(),
            hasExpiry ? parseNumber(row[2]).value_or(NoExpiry) : NoExpiry};
}

Row rowOf(KeyType type, const Element& element)
{
    Row row;
    row.reserve(2);
    row.emplace_back(element.name);
    if (type == KeyType::Hash || type == KeyType::SortedSet)
        row.emplace_back(element.value);
    if (element.expiryMs != NoExpiry)
        row.push_back(std::to_string(element.expiryMs));
    return row;
}

void addToDigest(KeyDigest& digest, const Slice& slice)
{
    if (slice.section != Section::Items && slice.section != Section::Groups)
        return;
    for (const Row& row : slice.rows) {
        if (slice.type != KeyType::Stream) {
            const Element element = elementOf(slice.type, row);
            digest.add(slice.type, {element.name, element.value});
            continue;
        }
        for (const std::string& cell : std::span(row).first(slice.section == Section::Items ? row.size() : 2))
            digest.add(KeyType::List, {cell});
    }
}

} // namespace kc::archive
