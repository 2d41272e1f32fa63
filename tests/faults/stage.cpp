#include "tests/faults/stage.h"

namespace kc::test {
namespace {

// With many scenarios starting processes at once, a port that was free may be taken before the server binds it.
template <typename Start>
auto retrying(const Start& start)
{
    for (int tries = 1;; ++tries) {
        try {
            return start();
        } catch (const std::runtime_error&) {
            if (tries == 3)
                throw;
        }
    }
}

} // namespace

Stage::Stage(Topology topology, const QString& program, Tap& tap)
    : m_topology(topology)
{
    if (topology == Topology::Pair) {
        for (int node = 0; node < 2; ++node)
            m_pair.push_back(retrying([&] {
                return std::make_unique<TestServer>(QStringList{"--repl-diskless-sync-delay", "0"}, program,
                                                    freeClusterPort());
            }));
        m_primaries = {m_pair[0].get()};
        m_replicas = {m_pair[1].get()};
        attachReplica();
        m_relays.push_back(std::make_unique<Relay>(m_pair[0]->endpoint().port, 0s, &tap));
        return;
    }
    m_cluster =
        retrying([&] { return std::make_unique<TestCluster>(program, topology == Topology::ReplicatedCluster); });
    for (const auto& node : m_cluster->nodes()) {
        // On a busy machine, a short timeout would have shards fail over unasked.
        node->call({"CONFIG", "SET", "cluster-node-timeout", "20000"});
        (m_primaries.size() < TestCluster::Shards ? m_primaries : m_replicas).push_back(node.get());
        m_relays.push_back(std::make_unique<Relay>(node->endpoint().port, 0s, &tap));
    }
}

QStringList Stage::connectionArguments() const
{
    QStringList arguments{"redis://" + m_relays[0]->endpoint().address()};
    for (size_t node = 0; m_cluster && node < m_relays.size(); ++node)
        arguments << "--map"
                  << m_cluster->nodes()[node]->endpoint().address() + u'=' + m_relays[node]->endpoint().address();
    return arguments;
}

size_t Stage::shardOf(std::string_view key) const
{
    if (const auto moved = m_movedSlots.find(slotOf(key)); moved != m_movedSlots.end())
        return moved->second;
    return m_cluster ? TestCluster::firstShardOf(key) : 0;
}

uint16_t Stage::portOf(std::string_view key) const
{
    return m_primaries[shardOf(key)]->endpoint().port;
}

std::vector<std::string> Stage::allKeys()
{
    std::vector<std::string> keys;
    for (TestServer* primary : m_primaries) {
        const Replies listing = primary->call({"KEYS", "*"});
        for (const Reply key : listing.front())
            keys.emplace_back(key.text());
    }
    return keys;
}

void Stage::setFull(bool isFull)
{
    m_isFull = isFull;
    for (TestServer* primary : m_primaries)
        primary->call({"CONFIG", "SET", "maxmemory", isFull ? "1" : "0"});
}

void Stage::beginMigration(std::string_view key, int keysToMove)
{
    const size_t from = shardOf(key);
    const auto [slot, _, to] = m_migration.emplace(Migration{slotOf(key), from, (from + 1) % TestCluster::Shards});
    m_cluster->beginMove(slot, from, to);
    m_cluster->moveKeys(slot, from, to, keysToMove);
}

void Stage::endMigration()
{
    const auto [slot, from, to] = *std::exchange(m_migration, {});
    m_cluster->moveKeys(slot, from, to);
    m_cluster->endMove(slot, to);
    m_movedSlots[slot] = to;
}

void Stage::failOver(std::string_view key, bool dropsConnections)
{
    const size_t shard = shardOf(key);
    TestServer& demoted = *m_primaries[shard];
    TestServer& promoted = *m_replicas[shard];
    if (m_cluster) {
        promoted.awaitCopyOf(demoted);
        // Without a vote, which the other primaries refuse for a while after the last one.
        promoted.call({"CLUSTER", "FAILOVER", "TAKEOVER"});
        waitUntil([&] { return promoted.info().text("role") == "master" && demoted.info().text("role") == "slave"; },
                  "a shard to fail over");
    } else {
        if (!m_isDetached)
            detachReplica();
        m_relays[0]->retarget(promoted.endpoint().port);
    }
    ++m_failovers;
    std::swap(m_primaries[shard], m_replicas[shard]);
    if (!m_cluster)
        attachReplica();
    if (dropsConnections)
        demoted.call({"CLIENT", "KILL", "TYPE", "normal"});
}

void Stage::detachReplica()
{
    m_replicas[0]->awaitCopyOf(*m_primaries[0]);
    m_replicas[0]->call({"REPLICAOF", "NO", "ONE"});
    m_isDetached = true;
}

void Stage::attachReplica()
{
    m_replicas[0]->call({"REPLICAOF", "127.0.0.1", std::to_string(m_primaries[0]->endpoint().port)});
    m_isDetached = false;
}

} // namespace kc::test
