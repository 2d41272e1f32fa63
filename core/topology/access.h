#pragma once

#include "core/topology/deployment.h"

namespace kc {

struct Permission {
    QString commands;
    bool isAllowed = false;
    QString consequence; // of not having it
};

// What a deployment lets this user do.
struct AccessReport {
    QString summary;
    std::vector<Permission> permissions; // on one primary
    QStringList problems;                // with nodes that cannot be reached
};

// Tries each command in a way that changes nothing.
Result<AccessReport> checkAccess(const Endpoint& endpoint, JobControl& control);

// "Redis 7.0.15 cluster"
QString describe(const Deployment& deployment);

} // namespace kc
