#pragma once

#include "core/hot/commandtable.h"
#include "core/hot/keyuse.h"
#include "core/hot/timeline.h"

#include <absl/container/inlined_vector.h>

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
    // Other keys count only toward the sum of all calls.
    void keepOnly(std::optional<int> database, std::optional<std::string> name);

    // False if the table lacks the command.
    bool count(const MonitorCall& call);
    void endBurst() { m_script = nullptr; }

    // `watchedShare` is the part of the tick that the bursts covered. MONITOR slows the clients while it lasts, so that
    // alone would understate rates: each command's samples are scaled to the server's own count where there is one.
    HotTick finishTick(const CommandCounts& served, double watchedShare);
    // Of the hottest keys of the tick that was just finished.
    UseByKey takeUses() { return std::exchange(m_uses, {}); }

    size_t keysHeld() const { return m_tallies.size(); }
    int64_t overlongKeys() const { return m_overlongKeys; }

private:
    // Samples by id, sorted. Most keys are seen once, and then this allocates nothing.
    using Counts = absl::InlinedVector<std::pair<uint32_t, uint32_t>, 2>;

    struct Tally {
        Counts commands; // a command's id, with its Writes and ReadsWhole bits
        Counts clients;
        Counts fields;
        int64_t lastCall = 0;
        uint32_t lastCommand = 0;
        uint32_t samples = 0;
    };

    // Numbers the texts of one tick, up to a limit.
    class Names {
    public:
        std::optional<uint32_t> idOf(std::string_view name, bool mayAdd);
        const std::string& operator[](uint32_t id) const { return m_names[id]; }

    private:
        absl::flat_hash_map<std::string, uint32_t> m_ids;
        std::vector<std::string> m_names;
        size_t m_bytes = 0;
    };

    // Finds a key without copying its name.
    using KeyView = std::pair<int, std::string_view>;
    struct KeyLookup {
        using is_transparent = void;
        static KeyView view(const KeyRef& key) { return {key.database, key.name}; }
        static KeyView view(KeyView key) { return key; }
        size_t operator()(const auto& key) const { return absl::Hash<KeyView>()(view(key)); }
        bool operator()(const auto& a, const auto& b) const { return view(a) == view(b); }
    };

    struct Seen {
        int64_t lines = 0;
        int64_t clientCalls = 0; // neither ours nor from inside a script
    };

    void countKey(const MonitorCall& call, const MonitorCall::Argument& key, bool writes);
    uint32_t& samplesOf(Counts& counts, uint32_t id);
    void forgetRareKeys();
    KeyUse useOf(const Tally& tally, const std::vector<double>& weights, bool inDetail) const;

    const CommandTable& m_commands;
    std::optional<int> m_onlyDatabase;
    std::optional<std::string> m_onlyName;
    uint16_t m_ignoredPort = 0;

    std::vector<Seen> m_seen;
    int64_t m_unknownCalls = 0;
    absl::flat_hash_map<KeyRef, Tally, KeyLookup, KeyLookup> m_tallies;
    Names m_clients;
    Names m_fields;
    size_t m_nameBytes = 0;
    size_t m_countsHeld = 0;
    int64_t m_overlongKeys = 0;
    UseByKey m_uses;

    int64_t m_callNumber = 0;
    const CommandTable::Entry* m_command = nullptr;
    const CommandTable::Entry* m_script = nullptr; // whose inner calls may still follow
    std::optional<uint32_t> m_client;
    std::string m_packedFields;
};

} // namespace kc
