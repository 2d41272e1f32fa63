#pragma once

#include "core/keys/keyfacts.h"
#include "core/keys/keyref.h"

#include <map>
#include <memory>
#include <span>
#include <vector>

namespace kc {

using KeyId = uint32_t;

// A copy of one row, which keeps no snapshot alive.
struct ListedKey {
    KeyId id = 0;
    KeyRef ref;
    KeyFacts facts;
};

// Keys in the order they were found, at 28 bytes each beyond the name.
//
// They are stored in chunks that snapshots share. The table copies a shared chunk before it changes it, so taking a
// snapshot costs a pointer for each chunk and the snapshot never changes.
class KeyTable {
public:
    KeyId size() const { return m_size; }

    std::string_view name(KeyId id) const
    {
        const Names& names = *m_chunks[id / ChunkSize].names;
        const KeyId row = id % ChunkSize;
        const uint32_t start = names.offsets[row];
        const uint32_t end = names.offsets[row + 1];
        if (start == end && names.oversized.contains(row)) [[unlikely]]
            return names.oversized.at(row);
        return {names.bytes.data() + start, end - start};
    }

    int database(KeyId id) const { return row(id).database; }
    ListedKey listed(KeyId id) const { return {id, {database(id), std::string(name(id))}, facts(id)}; }

    KeyFacts facts(KeyId id) const
    {
        const Row& stored = row(id);
        return {stored.bytes,    stored.length == NoLength ? NotKnown : int64_t{stored.length},
                stored.ttlMs,    stored.type,
                stored.accuracy, stored.gone};
    }

    // Rows in sorted order lie all over memory. Called for each in turn, this hides most of the wait for them.
    void prefetchAhead(std::span<const KeyId> ids, size_t position) const
    {
        constexpr size_t distance = 8;
        if (position + 2 * distance >= ids.size())
            return;
        const KeyId far = ids[position + 2 * distance];
        __builtin_prefetch(&row(far));
        __builtin_prefetch(&m_chunks[far / ChunkSize].names->offsets[far % ChunkSize]);
        __builtin_prefetch(name(ids[position + distance]).data());
    }

    KeyId append(int database, std::string_view name, const KeyFacts& facts);
    void setFacts(KeyId id, const KeyFacts& facts);
    std::shared_ptr<const KeyTable> snapshot();

private:
    static constexpr KeyId ChunkSize = 16384;
    static constexpr size_t MaxInlineName = UINT32_MAX / ChunkSize;
    static constexpr uint32_t NoLength = UINT32_MAX;

    struct Row {
        int64_t bytes;
        int64_t ttlMs;
        uint32_t length;
        uint16_t database;
        KeyType type;
        Accuracy accuracy : 2;
        bool gone : 1;
    };
    static_assert(sizeof(Row) == 24);

    struct Names {
        std::string bytes;
        std::vector<uint32_t> offsets{0};
        std::map<KeyId, std::string> oversized; // names that could overflow the offsets
    };

    struct Chunk {
        std::shared_ptr<Names> names = std::make_shared<Names>();
        std::shared_ptr<std::vector<Row>> rows = std::make_shared<std::vector<Row>>();
        bool namesShared = false;
        bool rowsShared = false;
    };

    const Row& row(KeyId id) const { return (*m_chunks[id / ChunkSize].rows)[id % ChunkSize]; }
    std::vector<Row>& ownRows(KeyId id);

    std::vector<Chunk> m_chunks;
    KeyId m_size = 0;
};

using KeySnapshot = std::shared_ptr<const KeyTable>;

} // namespace kc
