#pragma once

#include "core/base/slot.h"
#include "tests/support/testserver.h"

namespace kc::test {

// A real cluster on loopback: three primaries with a third of the slots each, and a replica for each if asked.
class TestCluster {
public:
    static constexpr size_t Shards = 3;

    explicit TestCluster(const QString& program = LocalServer::findProgram(), bool withReplicas = true,
                         const QStringList& options = {});

    // Primaries first, then their replicas in the same order.
    const std::vector<std::unique_ptr<TestServer>>& nodes() const { return m_nodes; }
    TestServer& primary(size_t shard) { return *m_nodes.at(shard); }
    TestServer& replica(size_t shard) { return *m_nodes.at(Shards + shard); }
    static size_t firstShardOf(std::string_view key) { return slotOf(key) * Shards / SlotCount; }

    // Sets key:0 and onwards, and waits for the replicas.
    void fill(int count);
    void awaitReplicas();

    void beginMove(size_t slot, size_t from, size_t to);
    void moveKeys(size_t slot, size_t from, size_t to, int most = 1'000'000);
    void endMove(size_t slot, size_t to);
    void move(size_t slot, size_t from, size_t to);

private:
    std::string idOf(size_t node);

    std::vector<std::unique_ptr<TestServer>> m_nodes;
};

} // namespace kc::test
