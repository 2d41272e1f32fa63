#pragma once

#include "core/base/slot.h"
#include "core/redis/serverstate.h"

#include <QStringList>

namespace kc {

struct Node {
    QString name;      // the address that it announces
    Endpoint endpoint; // how we reach it
    std::string id;    // in a cluster
    Result<ServerState> state;
    bool isKnownDown = false; // to the deployment itself, so no client uses it
};

// A primary and its replicas.
struct Shard {
    Node primary;
    std::vector<Node> replicas;
    SlotSet owned = SlotSet().set();
    SlotSet importing; // some of their keys are already here
    int64_t epoch = 0; // a cluster raises it when the shard fails over or takes a slot

    bool mayFailOver = false; // a replica stands by, whether or not we use it

    // Whether the replica is known to be following this shard's primary.
    bool isHealthy(const Node& replica) const;
    // What the primary said of itself, or else a replica; null if none answered.
    const ServerState* state() const;
};

// Every node behind an address, as they were at one moment.
struct Deployment {
    enum class Kind { Single, Sentinel, Cluster };

    Kind kind = Kind::Single;
    std::vector<Shard> shards;
    QStringList gaps; // what could not be found out

    bool isCluster() const { return kind == Kind::Cluster; }
    size_t nodeCount() const;
    const Shard* shardOf(size_t slot) const;
    // The sum over the shards that answered.
    ServerState total() const;
    // Names a shard or node and says what is wrong with it.
    QString explain(const Node& node, const Error& error) const;
};

} // namespace kc
