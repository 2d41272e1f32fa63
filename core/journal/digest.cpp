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

const ExpiryBands& bandsOf(const KeyDigest& digest)
{
    static const ExpiryBands none;
    return digest.expiring ? *digest.expiring : none;
}

// Its entry among the digests, which no key's name leads to.
uint64_t movedPartsEntry(std::string_view source)
{
    return ~scramble(hashOf(source));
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

void ExpiryBands::add(int64_t expiryMs, uint64_t hash)
{
    sums[expiryMs >> shift] += hash;
    while (sums.size() > MostBands)
        widen();
}

void ExpiryBands::widen()
{
    ++shift;
    for (const auto& [band, sum] : std::exchange(sums, {}))
        sums[band >> 1] += sum;
}

uint64_t ExpiryBands::total() const
{
    return std::ranges::fold_left(sums.values(), uint64_t{0}, std::plus());
}

bool ExpiryBands::isAnyDue(int64_t timeMs) const
{
    return !sums.empty() && sums.begin()->first <= timeMs >> shift;
}

bool ExpiryBands::becomes(ExpiryBands later, int64_t timeMs) const
{
    while (later.shift < shift)
        later.widen();
    const int64_t due = timeMs >> shift;
    return later.shift == shift
        && std::equal(sums.upper_bound(due), sums.end(), later.sums.upper_bound(due), later.sums.end());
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
    if (fieldExpiryMs == NoExpiry) {
        lasting += hash;
        return;
    }
    if (!expiring)
        expiring = std::make_shared<ExpiryBands>();
    expiring->add(fieldExpiryMs, hash);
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
    return holdsSameAsAll({&other, 1});
}

bool KeyDigest::holdsSameAsAll(std::span<const KeyDigest> parts) const
{
    KeyDigest sum;
    uint64_t expiringSum = 0;
    for (const KeyDigest& part : parts) {
        sum.length += part.length;
        sum.lasting += part.lasting;
        expiringSum += bandsOf(part).total();
    }
    return length == sum.length && lasting == sum.lasting && bandsOf(*this).total() == expiringSum;
}

bool KeyDigest::becomes(const KeyDigest& later, int64_t timeMs) const
{
    if (!later.exists() && hasExpiredBy(timeMs + ExpiryToleranceMs))
        return true;
    const bool lostFields = later.length < length && lasting == later.lasting && bandsOf(*this).isAnyDue(timeMs)
        && bandsOf(*this).becomes(bandsOf(later), timeMs);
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

void Baseline::notePartsMoved(std::string_view source)
{
    m_digests[movedPartsEntry(source)] = {};
}

bool Baseline::hadPartsMoved(std::string_view source) const
{
    return m_digests.contains(movedPartsEntry(source));
}

// In big-endian words: the format's number; for each key six, and two for each of its bands; and a checksum.
QByteArray Baseline::toBytes() const
{
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    out << BaselineFormat;
    for (const auto& [name, digest] : m_digests) {
        const ExpiryBands& bands = bandsOf(digest);
        out << quint64{name} << qint64{digest.length} << quint64{digest.lasting} << qint64{digest.expiryMs}
            << qint64{bands.shift} << quint64{bands.sums.size()};
        for (const auto& [band, sum] : bands.sums)
            out << qint64{band} << quint64{sum};
    }
    out << quint64{hashOf(std::string_view(bytes.data(), static_cast<size_t>(bytes.size())))};
    return bytes;
}

Result<Baseline> Baseline::fromBytes(const QByteArray& bytes)
{
    const auto size = static_cast<size_t>(bytes.size());
    const auto word = [&](size_t index) { return qFromBigEndian<quint64>(bytes.data() + 8 * index); };
    const auto number = [&](size_t index) { return static_cast<int64_t>(word(index)); };
    const auto damaged = [] { return fail(Error::Kind::File, QObject::tr("Its digests are damaged.")); };
    const size_t end = size / 8 - 1;
    if (size < 16 || size % 16 != 0 || word(0) != BaselineFormat || word(end) != hashOf({bytes.data(), size - 8}))
        return damaged();
    Baseline baseline;
    for (size_t at = 1; at < end;) {
        if (at + 6 > end || word(at + 4) > 63 || word(at + 5) > std::min(ExpiryBands::MostBands, (end - at - 6) / 2))
            return damaged();
        KeyDigest& digest = baseline.m_digests[word(at)] = {number(at + 1), word(at + 2), number(at + 3)};
        if (word(at + 5) > 0)
            digest.expiring = std::make_shared<ExpiryBands>(number(at + 4));
        const size_t next = at + 6 + 2 * word(at + 5);
        for (at += 6; at < next; at += 2)
            digest.expiring->sums[number(at)] = word(at + 1);
    }
    return baseline;
}

} // namespace kc
