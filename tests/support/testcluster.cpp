#include "tests/support/testcluster.h"

namespace kc::test {
namespace {

size_t occurrences(std::string_view text, std::string_view word)
{
    return static_cast<size_t>(fromUtf8(text).count(fromUtf8(word)));
}

} // namespace

TestCluster::TestCluster(const QString& program, bool withReplicas, const QStringList& options)
{
    const QStringList common{"--cluster-enabled",          "yes", "--cluster-node-timeout",          "2000",
                             "--repl-diskless-sync-delay", "0",   "--cluster-require-full-coverage", "no",
                             "--repl-ping-replica-period", "1"};
    for (size_t node = 0; node < (withReplicas ? 2 : 1) * Shards; ++node) {
        TestServer& server =
            *m_nodes.emplace_back(std::make_unique<TestServer>(common + options, program, freeClusterPort()));
        server.call({"CLUSTER", "SET-CONFIG-EPOCH", std::to_string(node + 1)});
        std::vector<std::string> words{"CLUSTER", "ADDSLOTS"};
        for (size_t slot = 0; slot < SlotCount; ++slot) {
            if (slot * Shards / SlotCount == node)
                words.push_back(std::to_string(slot));
        }
        if (node < Shards)
            server.send(Batch().add(std::vector<std::string_view>(words.begin(), words.end())));
        for (size_t earlier = 0; earlier < node; ++earlier)
            server.call({"CLUSTER", "MEET", "127.0.0.1", std::to_string(m_nodes[earlier]->endpoint().port)});
    }
    const auto allSee = [this](std::string_view role, size_t count) {
        return std::ranges::all_of(m_nodes, [&](const auto& node) {
            const Replies listing = node->call({"CLUSTER", "NODES"});
            return occurrences(listing.front().text(), role) == count
                && occurrences(listing.front().text(), "handshake") == 0
                && occurrences(node->call({"CLUSTER", "INFO"}).front().text(), "cluster_state:ok") == 1;
        });
    };
    waitUntil([&] { return allSee("master", m_nodes.size()); }, "the nodes to meet");
    for (size_t shard = 0; shard < Shards && withReplicas; ++shard)
        replica(shard).call({"CLUSTER", "REPLICATE", idOf(shard)});
    waitUntil([&] { return allSee("master", Shards); }, "the replicas to be known");
    awaitReplicas();
}

std::string TestCluster::idOf(size_t node)
{
    return std::string(m_nodes[node]->call({"CLUSTER", "MYID"}).front().text());
}

void TestCluster::fill(int count)
{
    std::array<Batch, Shards> batches;
    for (int i = 0; i < count; ++i) {
        const std::string key = "key:" + std::to_string(i);
        batches[firstShardOf(key)].add({"SET", key, "value"});
    }
    for (size_t shard = 0; shard < Shards; ++shard)
        primary(shard).send(batches[shard]);
    awaitReplicas();
}

void TestCluster::awaitReplicas()
{
    for (size_t shard = 0; Shards + shard < m_nodes.size(); ++shard)
        replica(shard).awaitCopyOf(primary(shard));
}

void TestCluster::beginMove(size_t slot, size_t from, size_t to)
{
    primary(to).call({"CLUSTER", "SETSLOT", std::to_string(slot), "IMPORTING", idOf(from)});
    primary(from).call({"CLUSTER", "SETSLOT", std::to_string(slot), "MIGRATING", idOf(to)});
}

void TestCluster::moveKeys(size_t slot, size_t from, size_t to, int most)
{
    const Replies keys = primary(from).call({"CLUSTER", "GETKEYSINSLOT", std::to_string(slot), std::to_string(most)});
    const std::string port = std::to_string(primary(to).endpoint().port);
    std::vector<std::string_view> words{"MIGRATE", "127.0.0.1", port, "", "0", "5000", "KEYS"};
    for (const Reply key : keys.front())
        words.push_back(key.text());
    if (keys.front().size() > 0)
        primary(from).send(Batch().add(words));
}

void TestCluster::endMove(size_t slot, size_t to)
{
    for (size_t step = 0; step < Shards; ++step)
        primary((to + step) % Shards).call({"CLUSTER", "SETSLOT", std::to_string(slot), "NODE", idOf(to)});
}

void TestCluster::move(size_t slot, size_t from, size_t to)
{
    beginMove(slot, from, to);
    moveKeys(slot, from, to);
    endMove(slot, to);
}

} // namespace kc::test
