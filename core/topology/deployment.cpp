#include "core/topology/deployment.h"

#include <QObject>

namespace kc {
namespace {

void addKnown(std::optional<int64_t>& total, std::optional<int64_t> part)
{
    total = total && part ? std::optional(*total + *part) : std::nullopt;
}

void add(ServerState& total, const ServerState& part)
{
    for (const auto field : {&ServerState::clients, &ServerState::evictedKeys, &ServerState::callsPerSecond,
                             &ServerState::usedMemory, &ServerState::residentMemory, &ServerState::memoryLimit})
        addKnown(total.*field, part.*field);
    for (const auto field : {&ServerState::startupMemory, &ServerState::clientMemory, &ServerState::replicationMemory,
                             &ServerState::scriptMemory})
        total.*field += part.*field;
    total.uptimeSeconds = std::min(total.uptimeSeconds, part.uptimeSeconds);
    for (const auto& [number, size] : part.databases)
        total.databases[number].keys += size.keys;
}

} // namespace

bool Shard::isHealthy(const Node& replica) const
{
    if (!replica.state || !replica.state->isReplica() || !replica.state->isLinkUp)
        return false;
    if (!primary.state)
        return true; // it can reach the primary, even though we cannot
    return replica.state->replicationId == primary.state->replicationId;
}

const ServerState* Shard::state() const
{
    if (primary.state)
        return &*primary.state;
    const auto replica = std::ranges::find_if(replicas, [](const Node& node) { return node.state.has_value(); });
    return replica == replicas.end() ? nullptr : &*replica->state;
}

size_t Deployment::nodeCount() const
{
    size_t count = 0;
    for (const Shard& shard : shards)
        count += 1 + shard.replicas.size();
    return count;
}

const Shard* Deployment::shardOf(size_t slot) const
{
    const auto shard = std::ranges::find_if(shards, [&](const Shard& candidate) { return candidate.owned[slot]; });
    return shard == shards.end() ? nullptr : &*shard;
}

ServerState Deployment::total() const
{
    std::optional<ServerState> sum;
    for (const Shard& shard : shards) {
        if (shard.state() && sum)
            add(*sum, *shard.state());
        else if (shard.state())
            sum = *shard.state();
    }
    return sum.value_or(ServerState());
}

QString Deployment::explain(const Node& node, const Error& error) const
{
    if ((nodeCount() == 1 && kind == Kind::Single) || error.message.startsWith(node.name + u' '))
        return error.message;
    return QObject::tr("Node %1: %2").arg(node.name, error.message);
}

} // namespace kc
