#pragma once

#include "tests/support/relay.h"
#include "tests/support/testcluster.h"

namespace kc::test {

enum class Topology {
    Pair,              // a primary and its replica, behind one address that follows the primary
    Cluster,           // its slots migrate
    ReplicatedCluster, // its shards fail over
};

// The servers of one scenario, and what can befall them. Keycleave reaches them through tapped relays.
class Stage {
public:
    Stage(Topology topology, const QString& program, Tap& tap);

    Topology topology() const { return m_topology; }
    QStringList connectionArguments() const; // for `split plan`: a URL and options
    uint16_t portOf(std::string_view key) const;
    std::vector<std::string> allKeys();
    bool isTroubled() const { return m_isFull || m_migration; }
    int failovers() const { return m_failovers; }

    void setFull(bool isFull);

    void beginMigration(std::string_view key, int keysToMove);
    void endMigration();

    // Of the shard that holds the key. Nothing is lost, unless the replica has been detached.
    void failOver(std::string_view key, bool dropsConnections);
    // For a pair: from here on, the replica misses what is written.
    void detachReplica();
    void attachReplica();

private:
    struct Migration {
        size_t slot;
        size_t from;
        size_t to;
    };

    size_t shardOf(std::string_view key) const;

    Topology m_topology;
    std::unique_ptr<TestCluster> m_cluster;
    std::vector<std::unique_ptr<TestServer>> m_pair;
    std::vector<TestServer*> m_primaries;
    std::vector<TestServer*> m_replicas;
    std::vector<std::unique_ptr<Relay>> m_relays;
    std::map<size_t, size_t> m_movedSlots;
    std::optional<Migration> m_migration;
    int m_failovers = 0;
    bool m_isFull = false;
    bool m_isDetached = false;
};

} // namespace kc::test
