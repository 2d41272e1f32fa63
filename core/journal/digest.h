#pragma once

#include "core/base/result.h"
#include "core/keys/keyfacts.h"

#include <absl/container/flat_hash_map.h>

#include <flat_map>
#include <span>

namespace kc {

constexpr int64_t NoSuchKey = -2; // as an expiry, the way PEXPIRETIME says it

// Some servers only give a TTL, so an expiry is known to within the time that asking took.
bool isSameExpiry(int64_t oneMs, int64_t otherMs);
// MIGRATE sends a TTL rather than a time, so a key that changes nodes expires later by as long as its move took.
bool isSameExpiryButForMigration(int64_t oneMs, int64_t otherMs);

// One field of a hash, member of a set or sorted set, item of a list or slice of a string.
struct Element {
    std::string_view name;
    std::string_view value; // or a score
    int64_t expiryMs = NoExpiry;
};

// One score has several spellings.
double scoreOf(std::string_view text);
// CRC-64: stored digests rely on it never changing.
uint64_t hashOf(std::string_view bytes, uint64_t seed = 0);

// Sums of the hashes of fields that have a TTL, by when they expire. The bands are a millisecond wide until there are
// too many of them.
struct ExpiryBands {
    static constexpr size_t MostBands = 1024;

    int64_t shift = 0; // a band is 2 to the power of this, in milliseconds
    std::flat_map<int64_t, uint64_t> sums;

    void add(int64_t expiryMs, uint64_t hash);
    void widen();
    uint64_t total() const;
    bool isAnyDue(int64_t timeMs) const;
    // Whether `later` differs only in bands that have begun to expire.
    bool becomes(ExpiryBands later, int64_t timeMs) const;
};

// What a key held at some time, in a few bytes.
struct KeyDigest {
    int64_t length = 0;
    uint64_t lasting = 0;
    int64_t expiryMs = NoSuchKey;
    std::shared_ptr<ExpiryBands> expiring; // few keys have any; complete before the digest is copied

    // In order for a list or string; in any order for the other types.
    void add(KeyType type, const Element& element);
    void addHash(uint64_t hash, int64_t fieldExpiryMs);
    static uint64_t hashOfElement(KeyType type, const Element& element);

    bool exists() const { return expiryMs != NoSuchKey; }
    bool hasExpiredBy(int64_t timeMs) const { return expiryMs >= 0 && expiryMs <= timeMs; }
    bool holdsSameAs(const KeyDigest& other) const;
    bool holdsSameAsAll(std::span<const KeyDigest> parts) const; // for the types without an order
    // Whether `later` can have come of this by expiry alone.
    bool becomes(const KeyDigest& later, int64_t timeMs) const;
};

// The digests of a job's keys at one time, by which it later tells which side has moved.
class Baseline {
public:
    void set(std::string_view key, const KeyDigest& digest);
    KeyDigest of(std::string_view key) const;
    // For parts that had already left their source behind.
    void notePartsMoved(std::string_view source);
    bool hadPartsMoved(std::string_view source) const;

    QByteArray toBytes() const;
    static Result<Baseline> fromBytes(const QByteArray& bytes);

private:
    absl::flat_hash_map<uint64_t, KeyDigest> m_digests; // by a hash of the name
};

} // namespace kc
