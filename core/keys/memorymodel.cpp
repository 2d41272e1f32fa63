#include "core/keys/memorymodel.h"

#include <algorithm>
#include <bit>

namespace kc {
namespace {

constexpr int64_t DictEntry = 24;
constexpr int64_t ObjectHeader = 16;
constexpr int64_t SkipListNode = 53; // the mean over its random heights
constexpr int64_t ValkeyBucket = 64;
constexpr int64_t ValkeyBucketEntries = 7;

int64_t powerOfTwoFor(int64_t count)
{
    return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max<int64_t>(count, 1))));
}

// jemalloc's size classes as these servers configure them: steps of 8 up to 64, then four to each doubling.
int64_t allocated(int64_t bytes)
{
    const int64_t step = std::max<int64_t>(8, powerOfTwoFor(bytes) / 8);
    return (bytes + step - 1) / step * step;
}

// With its header and closing zero.
int64_t sdsSize(int64_t length)
{
    if (length < 32)
        return length + 2;
    if (length < 256)
        return length + 4;
    return length + (length < 65536 ? 6 : 10);
}

int64_t listpackEntry(int64_t length, bool isInteger)
{
    if (isInteger)
        return std::min<int64_t>(length / 2 + 2, 10);
    if (length < 64)
        return length + 2;
    return length + (length < 4096 ? 4 : 8);
}

} // namespace

int64_t MemoryModel::string(int64_t nameLength, int64_t length) const
{
    return container(KeyType::String, nameLength, 0) + allocated(sdsSize(length));
}

int64_t MemoryModel::element(KeyType type, int64_t nameLength, int64_t valueLength, bool isInteger) const
{
    const int64_t entry = m_isValkey ? 0 : DictEntry;
    switch (type) {
    case KeyType::Hash:
        if (const int64_t together = sdsSize(nameLength) + valueLength + 4; m_isValkey && together <= 128)
            return allocated(together);
        return entry + allocated(sdsSize(nameLength) + (m_isValkey ? 10 : 0)) + allocated(sdsSize(valueLength));
    case KeyType::Set:
        return entry + allocated(sdsSize(nameLength));
    case KeyType::SortedSet:
        return entry + SkipListNode + allocated(sdsSize(nameLength)) - (m_isValkey ? 12 : 0);
    case KeyType::List:
        return listpackEntry(valueLength, isInteger);
    default: {
        constexpr int64_t flagsIdAndCount = 12;
        return flagsIdAndCount + valueLength + valueLength / 8; // its blocks are rounded up to a size class
    }
    }
}

int64_t MemoryModel::container(KeyType type, int64_t nameLength, int64_t length) const
{
    const int64_t key = (m_isValkey ? 0 : DictEntry) + ObjectHeader + allocated(sdsSize(nameLength));
    if (type != KeyType::Hash && type != KeyType::Set && type != KeyType::SortedSet)
        return key;
    if (m_isValkey)
        return key + powerOfTwoFor(length / ValkeyBucketEntries) * ValkeyBucket * 9 / 8; // some buckets overflow
    return key + powerOfTwoFor(length) * 8;
}

} // namespace kc
