#pragma once

#include "core/base/clock.h"
#include "core/base/result.h"
#include "core/keys/keyfacts.h"

#include <QJsonObject>

#include <string>
#include <vector>

namespace kc {

enum class Strategy {
    Buckets,     // hash, set, sorted set
    Groups,      // hash, set
    ScoreRanges, // sorted set
    Periods,     // sorted set, list
    Pages,       // list
    Chunks,      // string
    JsonHash,    // string
    JsonKeys,    // string
};

enum class BucketHash { Crc32, JavaHashCode };
enum class Period { Day, Month };
enum class TimeUnit { Second, Millisecond };

struct Group {
    std::string name;
    std::vector<std::string> patterns; // `*` stands for any bytes; a group with no pattern takes the rest
    int64_t ttlMs = NoExpiry;          // its own; otherwise it expires with the source

    bool operator==(const Group&) const = default;
};

// What becomes of a source. It never changes once a job is made, because the application's code is made from it.
struct SplitPlan {
    static constexpr int64_t MostParts = 100'000;
    static constexpr std::string_view DefaultTemplate = "<key>:<part>";

    int database = 0;
    std::string source;    // a key, or a family's pattern
    bool isFamily = false; // the one `*` in `source` stands for an id, which holds no colon
    KeyType type = KeyType::Unknown;
    Strategy strategy = Strategy::Buckets;
    std::string nameTemplate{DefaultTemplate}; // with <key>, <part> and, for a family, <id>
    bool dualWrites = false;
    int64_t deadlineMs = 2000; // how long the application may act on one reading of the marker

    int64_t buckets = 0;
    BucketHash bucketHash = BucketHash::Crc32;
    std::vector<Group> groups;  // "rest" is implied unless one of them has no pattern
    std::vector<double> bounds; // rising; each is the lowest score of the next part
    Period period = Period::Day;
    TimeUnit timeUnit = TimeUnit::Second;
    int utcOffsetMinutes = 0;
    std::string timeAfter; // in a list's item, the text that comes before its time
    int64_t pageSize = 0;
    bool pushesLeft = false; // the list's newest item is its first
    int64_t chunkBytes = 0;

    bool operator==(const SplitPlan&) const = default;

    // Finds every fault that can be seen without a server.
    Status check() const;
    // "256 buckets", "pages of 1,000 items"
    QString summary() const;

    QJsonObject toJson() const;
    static Result<SplitPlan> fromJson(const QJsonObject& json);
};

// The best for most keys first. Empty for a type that cannot be split.
std::vector<Strategy> strategiesFor(KeyType type);
// Fails, with the reason, for streams and module types.
Status checkSplittable(KeyType type);
bool allowsDualWrites(KeyType type);

QString strategyTitle(Strategy strategy, KeyType type);
QString strategyExplanation(Strategy strategy, KeyType type);

} // namespace kc
