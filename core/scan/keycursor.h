#pragma once

#include "core/base/slot.h"
#include "core/redis/pipeline.h"

#include <list>

namespace kc {

// Lists the keys of the selected database with SCAN, a time slice at a time.
//
// Each page names the next, so one cursor gives one page per round trip. But a cursor is only a place in the keyspace,
// and several lanes can each cover a stretch of it. Each lane stops where another began, so SCAN's promise holds for
// the whole. Lanes are used only once the server has shown which of these its cursors are:
//
//   Buckets  A bucket number, counted up from its highest bit. A plain scan then jumps about the table, and the server
//            misses its cache at every bucket. Sixteen lanes that start at 0 to 15 and move in step cover the same
//            buckets as neighbours, which takes it a third less time.
//   Slots    In newer clusters, a slot in the low 14 bits, counted upwards.
class KeyCursor {
public:
    struct Options {
        std::string match;
        int64_t keys = 0;            // in the database; 0 if this may not be one real server
        std::optional<SlotSet> held; // by a cluster node
        SlotSet wanted;              // of those; keys of other slots may be listed too
        size_t pagesInFlight = 1;    // that it takes to keep the server fed
    };

    // `onPassedOver` hears about how many keys of each page did not match.
    KeyCursor(Options options, std::function<void(std::string_view)> onName, std::function<void(int64_t)> onPassedOver);

    // None at the end, and while every lane waits for a page.
    std::optional<Request> nextRequest(Seconds slice);

private:
    enum class Layout { Untested, PerhapsBuckets, Buckets, Slots, Opaque };
    struct Lane {
        std::string cursor = "0"; // kept as text: it need not fit a signed number
        double start = 0;         // as a fraction of the way through a plain scan
        std::optional<double> end;
        size_t count = 0;
    };
    using Stripe = std::vector<Lane>; // lanes that move in step

    double positionOf(const Lane& lane) const;
    void chooseCounts(Stripe& stripe, Seconds slice) const;
    Status absorb(Stripe stripe, ReplyIterator pages);
    Request testForSlots();
    void splitBySlots();
    void splitIfCountingFromTheTop(const Lane& first);
    size_t stripeCount() const;

    Options m_options;
    std::function<void(std::string_view)> m_onName;
    std::function<void(int64_t)> m_onPassedOver;
    Layout m_layout;
    std::deque<Stripe> m_ready{Stripe(1)};
    size_t m_allowance = 4; // pages that may be sent now; it grows slowly, so that many never arrive as one
    UnitCost m_cost{2us};
};

} // namespace kc
