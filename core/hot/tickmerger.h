#pragma once

#include "core/hot/timeline.h"

#include <deque>
#include <optional>

namespace kc {

// Joins the ticks of several nodes, which begin and end at different moments, into one series.
class TickMerger {
public:
    // Has take() wait for this node's ticks, though never for long.
    void setExpected(const QString& node, bool expected) { m_nodes[node].isExpected = expected; }
    void add(const QString& node, HotTick tick);

    // The next span that every expected node has reported. With `isLast`, whatever is left.
    std::optional<HotTick> take(double now, bool isLast);

private:
    struct Series {
        std::deque<HotTick> ticks;
        double end = 0;
        bool isExpected = false;
    };

    std::map<QString, Series> m_nodes;
    double m_end = 0;
};

} // namespace kc
