#include "core/transfer/target.h"

#include "core/keys/keylabels.h"
#include "core/plan/layout.h"

#include <QObject>

namespace kc {
namespace {

Status checkMarkers(Link& link, std::span<const std::string> keys, const QString& ownId)
{
    constexpr size_t MarkersPerCall = 200;
    while (!keys.empty()) {
        const auto some = keys.first(std::min(MarkersPerCall, keys.size()));
        keys = keys.subspan(some.size());
        Calls calls = link.calls();
        for (const std::string& key : some)
            calls.add({"HMGET", keyBeside(key, "marker"), "job"});
        KC_LET(answers, link.ask(std::move(calls)));
        for (const std::string& key : some) {
            if (const Reply job = answers.take()[0]; !job.isNil() && job.text() != ownId.toStdString())
                return fail(otherJob(key, abbreviated(job.text(), 40)));
        }
    }
    return {};
}

} // namespace

Status checkTakesJobs(const Deployment& deployment)
{
    const ServerState* state = deployment.shards[0].state();
    if (deployment.kind == Deployment::Kind::Single && state && state->isReplica())
        return fail(Error::Kind::Denied,
                    QObject::tr("%1 is a replica, and this job writes. Connect to its primary.")
                        .arg(deployment.shards[0].primary.name));
    if (!deployment.isCluster() && state && state->isClusterNode)
        return fail(
            Error::Kind::Denied,
            QObject::tr("To run a job on a cluster, this user must be allowed CLUSTER NODES or CLUSTER SLOTS."));
    return {};
}

// A restart changes the run id, and a failover keeps the replication id among the nodes for a while.
QStringList serverIdsOf(const Link& link, std::string_view key)
{
    QStringList ids;
    const auto add = [&](const Node& node) {
        if (node.state)
            ids << QString::fromStdString(node.state->runId) << QString::fromStdString(node.state->replicationId)
                << QString::fromStdString(node.id);
    };
    if (const Shard* shard = link.deployment().shardOf(slotOf(key))) {
        for (const Shard& other : link.deployment().shards)
            add(other.primary);
        std::ranges::for_each(shard->replicas, add);
    }
    ids.removeAll(QString());
    ids.removeDuplicates();
    return ids;
}

bool isSameDeployment(const QStringList& knownIds, const QStringList& foundIds)
{
    // Without INFO there is nothing to tell servers apart by.
    return (knownIds.isEmpty() && foundIds.isEmpty())
        || std::ranges::any_of(foundIds, [&](const QString& id) { return knownIds.contains(id); });
}

Status checkNoOtherJob(KeyReader& reader, std::span<const std::string> keys, const QString& ownId)
{
    std::vector<std::string> families;
    KC_LET(registry, reader.probe(std::vector{std::string(FamiliesKey)}, KeyType::Set));
    KC_TRY(reader.read(registry, [&](std::span<const Found> found) {
        for (const Found& family : found) {
            const Layout other({.source = std::string(family.element.name), .isFamily = true});
            if (std::ranges::any_of(keys, [&](const std::string& key) { return other.idOf(key).has_value(); }))
                families.emplace_back(family.element.name);
        }
        return Status();
    }));
    KC_TRY(checkMarkers(reader.link(), keys, ownId));
    return checkMarkers(reader.link(), families, ownId);
}

Error otherJob(std::string_view source, const QString& jobId)
{
    return {
        Error::Kind::Denied,
        QObject::tr("“%1” has another job, %2. Finish that one or roll it back; if it is purged, delete its marker, "
                    "“%3”.")
            .arg(nameLabel(source), jobId, nameLabel(keyBeside(source, "marker")))};
}

Error readOnlyConnection()
{
    return {Error::Kind::Denied, QObject::tr("This connection is read-only. Allow writing in its settings first.")};
}

} // namespace kc
