#pragma once

#include "core/transfer/keyreader.h"

namespace kc {

// Whether a job may write to this deployment, and to these keys.

// A set of the patterns of families that have a job, by which a single key's job knows of them.
constexpr std::string_view FamiliesKey = "keycleave:families";

// Fails for a replica, and for a cluster whose nodes cannot be found.
Status checkTakesJobs(const Deployment& deployment);

// Those of every primary, and of the replicas that hold this key.
QStringList serverIdsOf(const Link& link, std::string_view key);
bool isSameDeployment(const QStringList& knownIds, const QStringList& foundIds);

// Fails if a key, or a family that covers it, has the marker of any job but this one.
Status checkNoOtherJob(KeyReader& reader, std::span<const std::string> keys, const QString& ownId = {});

Error otherJob(std::string_view source, const QString& jobId);
Error readOnlyConnection();

} // namespace kc
