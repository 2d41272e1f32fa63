#pragma once

#include "core/hot/commandtable.h"
#include "core/hot/timeline.h"

namespace kc {

// How many times the server ran each command during a tick, by the name in INFO commandstats.
using CommandCounts = absl::flat_hash_map<std::string, int64_t>;

// Counts sampled calls by key, and scales them up to the whole of a tick.
//
// A call counts once for each key that it names. A script counts once for each key that it declares or touches.
// Memory is bounded: when too many keys are held, the least seen are forgotten.
class CallCounter {
public:
    explicit CallCounter(const CommandTable& commands);

    // On a replica: what comes from its primary's port is replication, and was counted there.
    void ignoreClientPort(uint16_t port) { m_ignoredPort = port; }
    void count(const MonitorCall& call);
    void endBurst();

    // `watchedShare` is the part of the tick that the bursts covered. MONITOR slows the clients while it lasts, so that
    // alone would understate rates: each command's samples are scaled to the server's own count where there is one.
    HotTick finishTick(const CommandCounts& served, double watchedShare);

    size_t keysHeld() const { return m_counts.size(); }
    int64_t overlongKeys() const { return m_overlongKeys; }

private:
    struct Counted {
        KeyRef key;
        uint16_t command = 0;
        bool writes = false;

        bool operator==(const Counted&) const = default;

        template <typename Hash>
        friend Hash AbslHashValue(Hash hash, const Counted& counted)
        {
            return Hash::combine(std::move(hash), counted.key, counted.command, counted.writes);
        }
    };

    struct Seen {
        int64_t lines = 0;
        int64_t clientCalls = 0; // neither ours nor from inside a script
    };

    void finishCall();
    void forgetRareKeys();

    const CommandTable& m_commands;
    std::vector<Seen> m_seen;
    absl::flat_hash_map<Counted, int64_t> m_counts;
    uint16_t m_ignoredPort = 0;
    size_t m_nameBytes = 0;
    int64_t m_overlongKeys = 0;

    const CommandTable::Entry* m_script = nullptr; // whose inner calls may still follow
    std::vector<Counted> m_callKeys;
    size_t m_callNameBytes = 0;
};

} // namespace kc
