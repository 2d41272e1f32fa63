#pragma once

#include "core/journal/jobrecord.h"
#include "core/plan/layout.h"
#include "core/redis/connection.h"

namespace kc::shop {

// One of the shop's keys, or a family of them, used as an application should: through the marker of any job that splits
// it. An application has the plan in its code; the shop finds it in the journal.
class ShopKey {
public:
    ShopKey(std::string name, KeyType type); // a name with `*` is a family's

    void askForMarker(Batch& batch) const;
    void readMarker(const Reply& reply);
    // How long after asking for the marker a command may still be sent.
    Seconds deadline() const;

    // The keys that a write to this element goes to, all in one transaction. None where the shop cannot tell.
    std::vector<std::string> keysToWrite(std::string_view element) const;
    std::optional<std::string> keyToRead(std::string_view element) const;
    // Adds a read of all of `source`, or, once the parts lead, of the one among them that `turn` picks.
    void readWhole(Batch& batch, const std::string& source, uint32_t turn) const;

private:
    std::string partFor(std::string_view element) const;

    SplitPlan m_unsplit;
    std::string m_markerKey;
    std::string m_jobId;
    std::optional<Layout> m_layout;
    MarkerState m_state = MarkerState::None;
};

} // namespace kc::shop
