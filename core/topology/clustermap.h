#pragma once

#include "core/base/slot.h"
#include "core/redis/connection.h"

namespace kc {

// One node, as a member of a cluster describes it.
struct ClusterEntry {
    std::string id;
    std::string primaryId; // empty for a primary
    Address address;
    SlotSet owned;
    SlotSet importing; // a node tells only of its own
    int64_t epoch = 0;
    bool isMyself = false;
    bool hasFailed = false;
};

using ClusterMap = std::vector<ClusterEntry>;

ClusterMap parseClusterNodes(std::string_view text);
ClusterMap parseClusterSlots(Reply ranges);

// From CLUSTER NODES, CLUSTER SLOTS or both, whichever the server allows. Empty if it is no cluster or allows neither.
Result<ClusterMap> readClusterMap(Connection& connection);

} // namespace kc
