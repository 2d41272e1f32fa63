#pragma once

#include "core/keys/patterntree.h"

namespace kc {

enum class KeyColumn { Name, Database, Type, Bytes, Accuracy, Length, Ttl, Severity, Calls, Node, Slot };

// Calls a second, for the keys that a hot watch met.
using CallRates = absl::flat_hash_map<KeyId, double>;

struct KeyFilter {
    std::string text; // found anywhere in the name, whatever its ASCII case; "*" stands for any run of bytes
    std::optional<KeyType> family;
    int64_t minBytes = 0;
    Severity minSeverity = Severity::None;
    std::optional<PatternFilter> pattern;

    bool operator==(const KeyFilter&) const = default;
};

struct KeyQuery {
    KeyFilter filter;
    KeyColumn sortColumn = KeyColumn::Bytes;
    bool descending = true;
    Thresholds thresholds;

    bool operator==(const KeyQuery&) const = default;
};

// Tells whether keys pass a query's filter. For use on one thread.
class KeyMatcher {
public:
    explicit KeyMatcher(const KeyQuery& query);
    bool passes(const KeyTable& keys, KeyId id);

private:
    bool hasText(std::string_view name);

    const KeyQuery& m_query;
    std::vector<std::string> m_pieces;
    std::vector<PatternId> m_path;
    std::string m_buffer;
};

// The listed keys of a snapshot that pass a filter, in order.
struct KeyView {
    KeySnapshot keys;
    KeyQuery query;
    CallRates calls;
    std::vector<KeyId> rows;
    Tally shown;
    int64_t largestBytes = 0; // of the rows

    std::optional<double> callsOf(KeyId id) const;
};

// Gives nothing if stopped. Values that are not known sort last in both directions.
std::shared_ptr<const KeyView> runQuery(KeySnapshot keys, KeyQuery query, CallRates calls = {},
                                        const std::stop_token& stop = {});

} // namespace kc
