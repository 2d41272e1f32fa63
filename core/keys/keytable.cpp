#include "core/keys/keytable.h"

#include <algorithm>
#include <utility>

namespace kc {

KeyRow KeyRow::of(int database, const KeyFacts& facts, SourceId source)
{
    constexpr uint64_t mask = (uint64_t{1} << 48U) - 1;
    KeyRow row{};
    row.bytesOverNotKnown =
        static_cast<uint64_t>(std::clamp<int64_t>(facts.bytes, NotKnown, mask / 2) - NotKnown) & mask;
    row.source = source;
    row.ttlMs = facts.ttlMs;
    row.length = facts.length < 0 ? NoLength : static_cast<uint32_t>(std::min<int64_t>(facts.length, NoLength - 1));
    row.database = static_cast<uint16_t>(database);
    row.type = facts.type;
    row.accuracy = facts.accuracy;
    row.gone = facts.gone;
    return row;
}

std::vector<KeyRow>& KeyTable::ownRows(KeyId id)
{
    Chunk& chunk = m_chunks[id / ChunkSize];
    if (std::exchange(chunk.rowsShared, false))
        chunk.rows = std::make_shared<std::vector<KeyRow>>(*chunk.rows);
    return *chunk.rows;
}

KeyId KeyTable::append(std::string_view name, const KeyRow& row)
{
    const KeyId id = m_size++;
    if (id % ChunkSize == 0)
        m_chunks.emplace_back();
    Chunk& chunk = m_chunks.back();
    if (std::exchange(chunk.namesShared, false))
        chunk.names = std::make_shared<Names>(*chunk.names);

    Names& names = *chunk.names;
    if (name.size() > MaxInlineName)
        names.oversized.emplace(id % ChunkSize, name);
    else
        names.bytes += name;
    names.offsets.reserve(ChunkSize + 1);
    names.offsets.push_back(static_cast<uint32_t>(names.bytes.size()));
    if (m_size % ChunkSize == 0)
        names.bytes.shrink_to_fit();

    std::vector<KeyRow>& rows = ownRows(id);
    rows.reserve(ChunkSize);
    rows.push_back(row);
    return id;
}

SourceId KeyTable::addSource(const QString& node)
{
    if (m_nodes.size() < std::numeric_limits<SourceId>::max())
        m_nodes << node;
    return static_cast<SourceId>(m_nodes.size() - 1);
}

KeyTable KeyTable::withoutKeys() const
{
    KeyTable empty;
    empty.m_nodes = m_nodes;
    return empty;
}

KeySnapshot KeyTable::snapshot()
{
    for (Chunk& chunk : m_chunks)
        chunk.namesShared = chunk.rowsShared = true;
    return std::make_shared<const KeyTable>(*this);
}

} // namespace kc
