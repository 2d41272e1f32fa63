#pragma once

#include "core/redis/info.h"

namespace kc {

struct DatabaseSize {
    int64_t keys = 0;
    std::optional<int64_t> expiring;

    bool operator==(const DatabaseSize&) const = default;
};

// What INFO says about a server at one moment. Everything is optional, because INFO may be denied.
struct ServerState {
    QString product; // "Redis 7.0.15"
    QString role;
    QString evictionPolicy;
    std::string runId;
    bool isValkey = false;
    bool isClusterNode = false;
    bool isSentinel = false;
    bool isLoading = false;
    std::optional<int64_t> uptimeSeconds;
    std::optional<int64_t> clients;
    std::optional<int64_t> evictedKeys;
    std::optional<int64_t> callsPerSecond;

    std::string replicationId; // the same on a primary and its replicas
    int64_t replicationOffset = 0;
    std::vector<Address> replicas;
    uint16_t primaryPort = 0; // of a replica
    bool isLinkUp = false;    // likewise

    std::optional<int64_t> usedMemory;
    std::optional<int64_t> residentMemory;
    std::optional<int64_t> memoryLimit; // maxmemory, if one is set
    std::optional<int64_t> machineMemory;
    int64_t startupMemory = 0;
    int64_t clientMemory = 0;
    int64_t replicationMemory = 0; // with the append-only buffer
    int64_t scriptMemory = 0;

    std::map<int, DatabaseSize> databases; // those that hold keys
    bool countsKeys = true;                // a proxy may not
    bool hidesDatabases = false;           // both INFO and SELECT are denied

    static ServerState from(const Info& info);

    // As from(), but finds the databases by asking each of them where INFO is denied.
    static Result<ServerState> read(Connection& connection);

    bool operator==(const ServerState&) const = default;

    bool isReplica() const { return role == "slave" || role == "replica"; }
    int64_t keyCount() const;
    std::optional<int64_t> freeMemory() const;
    bool evictsByUse() const { return evictionPolicy.endsWith("-lru") || evictionPolicy.endsWith("-lfu"); }
};

} // namespace kc
