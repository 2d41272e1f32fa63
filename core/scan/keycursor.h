#pragma once

#include "core/redis/pipeline.h"

namespace kc {

// Lists the keys of the selected database with SCAN, a time slice at a time.
//
// A Redis cursor is a bucket number, counted up from its highest bit, so a plain scan jumps about the table and the
// server misses its cache at every bucket. Sixteen cursors that start at 0 to 15 and move in step cover the same
// buckets, but as neighbours, which takes the server a third less time. Each of these lanes stops where another began,
// so SCAN's promise holds for the whole. They are used only once a first page has shown that cursors work this way.
class KeyCursor {
public:
    // `tableKeys` is the database's size, if it is known to be one hash table. `onPassedOver` hears about how many
    // keys of each page did not match.
    KeyCursor(std::string match, std::optional<int64_t> tableKeys, std::function<void(std::string_view)> onName,
              std::function<void(int64_t)> onPassedOver);

    // False at the end, and while a page is on its way: each page names the next.
    bool isReady() const { return !m_waiting && !m_lanes.empty(); }
    Request nextRequest(Seconds slice);

private:
    struct Lane {
        std::string cursor = "0"; // kept as text: it need not fit a signed number
        double start = 0;         // as a fraction of the way through a plain scan
        std::optional<double> end;
        size_t count = 0;
    };

    Status absorb(ReplyIterator pages);
    void splitIfCountingFromTheTop();

    std::string m_match;
    std::optional<int64_t> m_tableKeys;
    std::function<void(std::string_view)> m_onName;
    std::function<void(int64_t)> m_onPassedOver;
    std::vector<Lane> m_lanes{1};
    bool m_waiting = false;
    bool m_isFirstPage = true;
    UnitCost m_cost{2us};
};

} // namespace kc
