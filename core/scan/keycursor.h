#pragma once

#include "core/redis/pipeline.h"

namespace kc {

// Lists the keys of the selected database with SCAN, a time slice at a time.
class KeyCursor {
public:
    // `onVisited` hears about how many keys the server looked at for each page, matching or not.
    KeyCursor(std::string match, std::function<void(std::string_view)> onName, std::function<void(int64_t)> onVisited);

    // False at the end, and while a page is on its way: each page names the next.
    bool isReady() const { return m_ready; }
    Request nextRequest(Seconds slice);

private:
    Status absorb(Reply page, size_t count);

    std::string m_match;
    std::function<void(std::string_view)> m_onName;
    std::function<void(int64_t)> m_onVisited;
    std::string m_cursor = "0"; // kept as text: it need not fit a signed number
    bool m_ready = true;
    UnitCost m_cost{5us};
};

} // namespace kc
