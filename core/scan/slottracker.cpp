#include "core/scan/slottracker.h"

namespace kc {
namespace {

struct Place {
    size_t nodes = 0; // a digest of who owns and who imports the slot
    int holders = 0;
};

std::vector<Place> placesIn(const Deployment& deployment)
{
    std::vector<Place> places(SlotCount);
    for (const Shard& shard : deployment.shards) {
        const size_t digest = std::hash<std::string>()(shard.primary.id + shard.primary.name.toStdString());
        for (const size_t slot : slotsIn(shard.owned | shard.importing)) {
            places[slot].nodes += shard.owned[slot] ? digest : 3 * digest;
            ++places[slot].holders;
        }
    }
    return places;
}

// The slots of shards that restarted, or whose epoch tells of a slot that left and came back.
SlotSet disturbedSlots(const Deployment& before, const Deployment& after)
{
    SlotSet disturbed;
    for (const Shard& now : after.shards) {
        const auto then =
            std::ranges::find(before.shards, now.primary.name, [](const Shard& shard) { return shard.primary.name; });
        if (then == before.shards.end() || !then->primary.state || !now.primary.state)
            continue;
        if (then->primary.state->runId != now.primary.state->runId
            || (then->epoch != now.epoch && (now.owned & ~then->owned).none()))
            disturbed |= now.owned;
    }
    return disturbed;
}

} // namespace

SlotSet SlotTracker::finishRound(const Deployment& before, const Deployment& after, const SlotSet& failed,
                                 const SlotSet& redirected)
{
    const std::vector<Place> was = placesIn(before);
    const std::vector<Place> is = placesIn(after);
    const SlotSet unread = failed | disturbedSlots(before, after);
    const std::map<size_t, size_t> halfMoved = std::exchange(m_halfMoved, {});
    SlotSet settled;
    for (const size_t slot : slotsIn(m_pending)) {
        const bool stayed = was[slot].nodes == is[slot].nodes;
        const bool isHalfMoved = is[slot].holders > 1;
        if (!stayed || isHalfMoved || redirected[slot])
            m_moved.set(slot);
        if (!stayed || unread[slot])
            continue;
        if (!isHalfMoved)
            settled[slot] = !redirected[slot];
        else if (halfMoved.contains(slot) && halfMoved.at(slot) == is[slot].nodes)
            m_pending.reset(slot);
        else
            m_halfMoved[slot] = is[slot].nodes;
    }
    m_pending &= ~settled;
    return settled;
}

} // namespace kc
