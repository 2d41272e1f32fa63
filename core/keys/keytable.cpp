#include "core/keys/keytable.h"

#include <algorithm>
#include <utility>

namespace kc {

std::vector<KeyTable::Row>& KeyTable::ownRows(KeyId id)
{
    Chunk& chunk = m_chunks[id / ChunkSize];
    if (std::exchange(chunk.rowsShared, false))
        chunk.rows = std::make_shared<std::vector<Row>>(*chunk.rows);
    return *chunk.rows;
}

KeyId KeyTable::append(int database, std::string_view name, const KeyFacts& facts)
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

    std::vector<Row>& rows = ownRows(id);
    rows.reserve(ChunkSize);
    rows.emplace_back().database = static_cast<uint16_t>(database);
    setFacts(id, facts);
    return id;
}

void KeyTable::setFacts(KeyId id, const KeyFacts& facts)
{
    Row& stored = ownRows(id)[id % ChunkSize];
    stored.bytes = facts.bytes;
    stored.ttlMs = facts.ttlMs;
    stored.length = facts.length < 0 ? NoLength : static_cast<uint32_t>(std::min<int64_t>(facts.length, NoLength - 1));
    stored.type = facts.type;
    stored.accuracy = facts.accuracy;
    stored.gone = facts.gone;
}

KeySnapshot KeyTable::snapshot()
{
    for (Chunk& chunk : m_chunks)
        chunk.namesShared = chunk.rowsShared = true;
    return std::make_shared<const KeyTable>(*this);
}

} // namespace kc
