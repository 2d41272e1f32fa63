#pragma once

#include "core/keys/keytable.h"
#include "core/topology/deployment.h"

namespace kc {

// Decides which slots a scan has yet to cover.
//
// A scan goes in rounds: one pass over each shard, with the deployment surveyed before and after. A slot is settled by
// a round in which its pass succeeded and it stayed where it was. A slot that stays half moved takes two such rounds: a
// key that left its owner during the first is on the importer for the whole of the second. What is settled stays so,
// which lets a scan end while a resharding goes on.
class SlotTracker {
public:
    const SlotSet& pending() const { return m_pending; }
    // What this shard's next pass is to cover.
    SlotSet scopeOf(const Shard& shard) const { return m_pending & (shard.owned | (shard.importing & m_moved)); }
    // A replica may lag behind a move, and cannot answer for a slot that is being imported.
    bool needsPrimary(const Shard& shard) const { return (scopeOf(shard) & m_moved).any(); }

    // `failed` are the slots of passes that did not finish, and `redirected` those for which a node answered MOVED or
    // ASK. Returns the slots that this round settled by itself.
    SlotSet finishRound(const Deployment& before, const Deployment& after, const SlotSet& failed,
                        const SlotSet& redirected);
    void abandon(const SlotSet& lost) { m_pending &= ~lost; }

private:
    SlotSet m_pending = SlotSet().set();
    SlotSet m_moved;
    std::map<size_t, size_t> m_halfMoved; // where each such slot was during the last round
};

} // namespace kc
