#pragma once

#include "core/archive/rows.h"
#include "core/transfer/link.h"

namespace kc::remedy {

struct StreamId {
    uint64_t timeMs = 0;
    uint64_t sequence = 0;

    static StreamId parse(std::string_view text);
    static constexpr StreamId greatest() { return {UINT64_MAX, UINT64_MAX}; }
    StreamId next() const { return sequence == UINT64_MAX ? StreamId{timeMs + 1, 0} : StreamId{timeMs, sequence + 1}; }
    std::string text() const { return std::to_string(timeMs) + '-' + std::to_string(sequence); }
    auto operator<=>(const StreamId&) const = default;
};

struct EntryRange {
    StreamId from;
    StreamId before = StreamId::greatest();
    int64_t most = INT64_MAX;
};

using OnStreamSlice = std::function<Status(archive::Slice&)>;

Status readEntries(Link& link, const std::string& key, EntryRange range, const OnStreamSlice& onSlice);
// Its ids, groups, consumers and pending entries, in the order in which they can be written.
Status readStreamState(Link& link, const std::string& key, const OnStreamSlice& onSlice);

void addEntries(Calls& calls, std::string_view key, std::span<const archive::Row> entries);
Status writeStreamRows(Link& link, const std::string& key, const archive::Slice& slice);

// The oldest entry that some consumer group has yet to read or acknowledge.
Result<StreamId> firstNeededEntry(Link& link, const std::string& key);

} // namespace kc::remedy
