#pragma once

#include "core/keys/keyref.h"

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace kc {

// The fields of a hash that one command named.
struct FieldUse {
    std::vector<std::string> fields; // sorted
    bool isWrite = false;
    double calls = 0;
};

// What the server's logs and its traffic have shown of one key. Calls are a second.
struct KeyEvidence {
    int64_t slowHits = 0;
    int64_t slowestMicros = 0;
    std::map<std::string, int64_t> slowCommands; // "HGETALL"

    double reads = 0;
    double writes = 0;
    double wholeReads = 0; // HGETALL, SMEMBERS, LRANGE 0 -1 and the like
    std::map<std::string, double> commands;
    std::map<std::string, double> clients; // by host, from the traffic and the logs
    std::vector<FieldUse> fieldUses;
    std::optional<bool> exists;
};

using EvidenceByKey = std::map<KeyRef, KeyEvidence>;

} // namespace kc
