#pragma once

#include "core/base/bytes.h"
#include "core/keys/keyfacts.h"

namespace kc {

enum class Severity : uint8_t { None, Big, Severe };

std::string_view severityName(Severity severity); // empty for None

struct Limit {
    int64_t big;
    int64_t severe;

    constexpr Severity judge(int64_t value) const
    {
        if (value > severe)
            return Severity::Severe;
        return value > big ? Severity::Big : Severity::None;
    }

    constexpr int64_t lowest() const { return std::min(big, severe); }
    bool operator==(const Limit&) const = default;
};

struct Thresholds {
    static constexpr int64_t StrictStringBytes = 10 * KiB;

    Limit bytes{MiB, 100 * MiB};
    Limit hashFields{5'000, 100'000};
    Limit elements{10'000, 100'000}; // of a list, set, sorted set or stream
    bool strict = false;             // strings over StrictStringBytes are big too

    int64_t hotCallsPerMinute = 100'000;
    int64_t hotSharePercent = 10; // of the node's calls...
    int64_t hotShareFloor = 100;  // ...but at least this many a second

    constexpr const Limit& lengthLimit(KeyType type) const { return type == KeyType::Hash ? hashFields : elements; }

    constexpr Severity severityByLength(const KeyFacts& key) const
    {
        return isCollection(key.type) ? lengthLimit(key.type).judge(key.length) : Severity::None;
    }

    constexpr Severity severity(const KeyFacts& key) const
    {
        const bool longString =
            strict && key.type == KeyType::String && (key.length >= 0 ? key.length : key.bytes) > StrictStringBytes;
        return std::max({bytes.judge(key.bytes), severityByLength(key), longString ? Severity::Big : Severity::None});
    }

    bool isHot(double callsPerSecond, double nodeCallsPerSecond) const;

    // Which threshold the key is over, in words; empty if none.
    QString reason(const KeyFacts& key) const;

    bool operator==(const Thresholds&) const = default;
};

} // namespace kc
