#include "core/topology/discovery.h"

#include "core/base/parallel.h"
#include "core/redis/servererror.h"
#include "core/topology/clustermap.h"
#include "core/topology/sentinel.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t MostReplicas = 100;
constexpr size_t MostSeedsTried = 4;

// What one server says about itself.
struct Survey {
    ServerState state;
    ClusterMap cluster;
    Seconds roundTrip{};
};

Result<Survey> survey(const Endpoint& endpoint, JobControl& control)
{
    Connection connection(endpoint, control);
    KC_TRY(connection.open());
    KC_TRY(connection.prefetch({{"CLUSTER", "NODES"}, {"CLUSTER", "SLOTS"}, {"INFO", "default"}}));
    KC_LET(cluster, readClusterMap(connection));
    KC_LET(state, ServerState::read(connection));
    if (state.isLoading) // some servers answer PING all the same
        return fail(loadingError());
    if (state.isSentinel)
        return fail(explainBareSentinel(connection));
    KC_TRY(connection.select(endpoint.database.value_or(0)));
    return Survey{std::move(state), std::move(cluster), connection.roundTrip()};
}

// Replicas often announce addresses that a firewall hides, and we can do without them.
Endpoint impatiently(Endpoint endpoint, Seconds roundTrip)
{
    endpoint.connectTimeout = std::clamp<Seconds>(20 * roundTrip, 1s, 5s);
    return endpoint;
}

Result<ServerState> stateOf(const Result<Survey>& surveyed)
{
    return surveyed.transform([](const Survey& found) { return found.state; });
}

std::vector<Node> surveyReplicas(const Endpoint& seed, std::vector<Address> addresses, const Result<Survey>& primary,
                                 JobControl& control)
{
    addresses.resize(seed.useReplicas ? std::min(addresses.size(), MostReplicas) : 0);
    std::vector<Node> replicas(addresses.size());
    forEachAtOnce(addresses.size(), [&](size_t i) {
        Node& node = replicas[i];
        node = {addresses[i].text(), seed.toNode(addresses[i])};
        node.state = stateOf(survey(impatiently(node.endpoint, primary ? primary->roundTrip : 1s), control));
        if (node.state && primary && !primary->state.runId.empty()
            && (!node.state->isReplica()
                || (node.state->isLinkUp && node.state->replicationId != primary->state.replicationId)))
            node.state = fail(Error::Kind::Other,
                              QObject::tr("%1 is not a replica of this primary. Check the address map.")
                                  .arg(node.endpoint.address()));
    });
    return replicas;
}

Result<Deployment> discoverThroughSentinel(const Endpoint& seed, JobControl& control)
{
    KC_LET(answer, askSentinels(seed, control));
    const Endpoint endpoint = seed.toNode(answer.primary);
    Result<Survey> primary = survey(endpoint, control);
    if (primary && primary->state.isReplica())
        primary = fail(Error::Kind::Unavailable, QObject::tr("A failover is under way. Try again in a moment."));
    const Shard shard{.primary = {answer.primary.text(), endpoint, {}, stateOf(primary)},
                      .replicas = surveyReplicas(seed, answer.replicas, primary, control),
                      .mayFailOver = !answer.replicas.empty()};
    return Deployment{Deployment::Kind::Sentinel, {shard}};
}

// The seed's view of other nodes is hearsay, so `entry` is replaced by what the node says of itself.
Node surveyMember(const Endpoint& seed, const Survey& seedSurvey, ClusterEntry& entry, JobControl& control)
{
    Node node{entry.address.host.isEmpty() ? seed.address() : entry.address.text(), seed.toNode(entry.address),
              entry.id};
    const bool isReplica = !entry.primaryId.empty();
    node.isKnownDown = entry.hasFailed;
    if (entry.hasFailed) {
        node.state = fail(Error::Kind::Disconnected, QObject::tr("The cluster says that it has failed."));
        return node;
    }
    Result<Survey> surveyed =
        survey(isReplica || entry.isMyself ? impatiently(node.endpoint, seedSurvey.roundTrip) : node.endpoint, control);
    if (surveyed) {
        const auto own = std::ranges::find(surveyed->cluster, true, &ClusterEntry::isMyself);
        if (surveyed->cluster.empty() || (own != surveyed->cluster.end() && own->id != entry.id))
            surveyed =
                fail(Error::Kind::Other,
                     QObject::tr("%1 leads to another server. Check the address map.").arg(node.endpoint.address()));
        else if (own != surveyed->cluster.end())
            entry = *own;
    }
    if (!surveyed && entry.isMyself) {
        node.endpoint = seed; // the user's own way to it works
        surveyed = seedSurvey;
    }
    node.state = stateOf(surveyed);
    if (!surveyed && surveyed.error().kind == Error::Kind::Disconnected && !seed.tunnel)
        node.state.error().message += QObject::tr(" If its address is private, use SSH or an address map.");
    return node;
}

Deployment discoverCluster(const Endpoint& seed, const Survey& seedSurvey, JobControl& control)
{
    ClusterMap map = seedSurvey.cluster;
    std::vector<Node> nodes(map.size());
    forEachAtOnce(map.size(), [&](size_t i) { nodes[i] = surveyMember(seed, seedSurvey, map[i], control); });

    SlotSet vouchedFor;
    for (size_t i = 0; i < map.size(); ++i)
        vouchedFor |= nodes[i].state ? map[i].owned : SlotSet();
    Deployment cluster{Deployment::Kind::Cluster};
    for (size_t i = 0; i < map.size(); ++i) {
        Shard shard{
            nodes[i], {}, nodes[i].state ? map[i].owned : map[i].owned & ~vouchedFor, map[i].importing, map[i].epoch};
        if (!map[i].primaryId.empty() || (!nodes[i].state && shard.owned.none()))
            continue;
        for (size_t other = 0; other < map.size(); ++other) {
            if (map[other].primaryId != map[i].id)
                continue;

            shard.mayFailOver = shard.mayFailOver || nodes[other].state;
            if (seed.useReplicas)
                shard.replicas.push_back(nodes[other]);
        }
        cluster.shards.push_back(std::move(shard));
    }
    std::ranges::sort(cluster.shards, {}, [](const Shard& shard) { return shard.primary.name; });
    return cluster;
}

Result<Deployment> discoverFrom(const Endpoint& seed, JobControl& control)
{
    if (seed.sentinel)
        return discoverThroughSentinel(seed, control);
    const Result<Survey> surveyed = survey(seed, control);
    if (!surveyed)
        return fail(surveyed.error());
    if (!surveyed->cluster.empty())
        return discoverCluster(seed, *surveyed, control);

    const ServerState& state = surveyed->state;
    Deployment single{Deployment::Kind::Single, {{{seed.address(), seed, {}, state}}}};
    if (state.isClusterNode)
        single.gaps << QObject::tr("This is one node of a cluster, and it allows neither CLUSTER NODES nor CLUSTER "
                                   "SLOTS. The other nodes are left out.");
    else if (!state.isReplica())
        single.shards[0].replicas = surveyReplicas(seed, state.replicas, surveyed, control);
    return single;
}

} // namespace

Result<Deployment> discover(const Endpoint& endpoint, JobControl& control)
{
    KC_LET(deployment, discoverFrom(endpoint, control));
    KC_TRY(control.checkStop());
    if (std::ranges::any_of(deployment.shards, &Shard::state))
        return std::move(deployment);
    if (deployment.shards.empty())
        return fail(Error::Kind::Unavailable, QObject::tr("No node of this cluster serves any slot."));
    const Node& primary = deployment.shards[0].primary;
    return fail(primary.state.error().kind, deployment.explain(primary, primary.state.error()));
}

Result<Deployment> rediscover(const Endpoint& endpoint, const Deployment& known, JobControl& control)
{
    Result<Deployment> found = discover(endpoint, control);
    if (found || !known.isCluster())
        return found;
    std::vector<const Node*> seeds;
    for (const Shard& shard : known.shards) {
        seeds.push_back(&shard.primary);
        for (const Node& replica : shard.replicas)
            seeds.push_back(&replica);
    }
    std::erase_if(seeds, [](const Node* node) { return !node->state; });
    for (const Node* seed : std::span(seeds).first(std::min(seeds.size(), MostSeedsTried))) {
        if (Result<Deployment> again = discover(seed->endpoint, control); again || control.isStopped())
            return again;
    }
    return found;
}

} // namespace kc
