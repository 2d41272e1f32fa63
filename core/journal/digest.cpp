#include "core/journal/digest.h"

#include "core/base/bytes.h"

#include <QDataStream>
#include <QIODevice>
#include <QtEndian>
#include <isa-l/crc64.h>

namespace kc {
namespace {

constexpr int64_t ExpiryToleranceMs = 10;
constexpr quint64 BaselineFormat = 0x4b43'4449'4753'0001; // "KCDIGS", version 1

// A CRC is linear, so sums of CRCs would miss two values that changed places. This is SplitMix64's finaliser.
uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 30U) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27U) * 0x94d049bb133111ebU;
    return x ^ x >> 31U;
}

} // namespace

bool isSameExpiry(int64_t oneMs, int64_t otherMs)
{
    return oneMs < 0 || otherMs < 0 ? oneMs == otherMs : std::abs(oneMs - otherMs) <= ExpiryToleranceMs;
}

bool isSameExpiryButForMigration(int64_t oneMs, int64_t otherMs)
{
    constexpr int64_t driftMs = 1000;
    return oneMs < 0 || otherMs < 0 ? oneMs == otherMs : std::abs(oneMs - otherMs) <= driftMs;
}

double scoreOf(std::string_view text)
{
    return parseNumber<double>(text).value_or(0) + 0.0; // makes -0 into 0
}

uint64_t hashOf(std::string_view bytes, uint64_t seed)
{
    return crc64_jones_refl(seed, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

uint64_t KeyDigest::hashOfElement(KeyType type, const Element& element)
{
    const uint64_t name = scramble(hashOf(element.name) + element.name.size());
    const uint64_t both = type == KeyType::SortedSet ? name + scramble(std::bit_cast<uint64_t>(scoreOf(element.value)))
                                                     : hashOf(element.value, name) + element.value.size();
    return scramble(both + static_cast<uint64_t>(element.expiryMs));
}

void KeyDigest::addHash(uint64_t hash, int64_t fieldExpiryMs)
{
    ++length;
    (fieldExpiryMs == NoExpiry ? lasting : expiring) += hash;
    if (fieldExpiryMs != NoExpiry)
        firstFieldExpiryMs = std::min(firstFieldExpiryMs, fieldExpiryMs);
}

void KeyDigest::add(KeyType type, const Element& element)
{
    if (type == KeyType::String) {
        length += std::ssize(element.name);
        lasting = hashOf(element.name, lasting);
        return;
    }
    if (type == KeyType::List)
        lasting = scramble(lasting);
    addHash(hashOfElement(type, element), element.expiryMs);
}

bool KeyDigest::holdsSameAs(const KeyDigest& other) const
{
    return length == other.length && lasting == other.lasting && expiring == other.expiring;
}

bool KeyDigest::becomes(const KeyDigest& later, int64_t timeMs) const
{
    if (!later.exists() && hasExpiredBy(timeMs + ExpiryToleranceMs))
        return true;
    const bool lostFields = firstFieldExpiryMs <= timeMs && later.length < length && lasting == later.lasting;
    return (holdsSameAs(later) || lostFields)
        && (isSameExpiryButForMigration(expiryMs, later.expiryMs) || (lostFields && !later.exists()));
}

void Baseline::set(std::string_view key, const KeyDigest& digest)
{
    if (digest.exists())
        m_digests[hashOf(key)] = digest;
    else
        m_digests.erase(hashOf(key));
}

KeyDigest Baseline::of(std::string_view key) const
{
    const auto found = m_digests.find(hashOf(key));
    return found == m_digests.end() ? KeyDigest() : found->second;
}

// The format's number, six big-endian words for each key, and a checksum.
QByteArray Baseline::toBytes() const
{
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    out << BaselineFormat;
    for (const auto& [name, digest] : m_digests)
        out << quint64{name} << qint64{digest.length} << quint64{digest.lasting} << quint64{digest.expiring}
            << qint64{digest.firstFieldExpiryMs} << qint64{digest.expiryMs};
    out << quint64{hashOf(std::string_view(bytes.data(), static_cast<size_t>(bytes.size())))};
    return bytes;
}

Result<Baseline> Baseline::fromBytes(const QByteArray& bytes)
{
    const auto size = static_cast<size_t>(bytes.size());
    const auto word = [&](size_t index) { return qFromBigEndian<quint64>(bytes.data() + 8 * index); };
    const auto number = [&](size_t index) { return static_cast<int64_t>(word(index)); };
    if (size % 48 != 16 || word(0) != BaselineFormat || word(size / 8 - 1) != hashOf({bytes.data(), size - 8}))
        return fail(Error::Kind::File, QObject::tr("Its digests are damaged."));
    Baseline baseline;
    for (size_t at = 1; at + 1 < size / 8; at += 6)
        baseline.m_digests[word(at)] = {number(at + 1), word(at + 2), word(at + 3), number(at + 4), number(at + 5)};
    return baseline;
}

} // namespace kc
