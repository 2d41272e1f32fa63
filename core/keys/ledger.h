#pragma once

#include "core/keys/keytable.h"

#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <mutex>
#include <optional>

namespace kc {

// The keys of one scan, each once. Workers write to it, and everything else reads its snapshots.
// Any call may wait for a writer, so the GUI thread calls only revision().
class Ledger {
public:
    // Holds the ledger's lock, so that a whole batch pays for it once.
    class Access {
    public:
        const KeyTable& keys() const { return m_ledger.m_table; }
        std::optional<KeyId> find(int database, std::string_view name) const;

        // Adds the key, or replaces its facts: SCAN can repeat a key when the server resizes its table.
        KeyId put(int database, std::string_view name, const KeyFacts& facts);
        void setFacts(KeyId id, const KeyFacts& facts);
        void reserve(size_t keys) { m_ledger.m_index.reserve(keys); }

    private:
        friend class Ledger;
        explicit Access(Ledger& ledger)
            : m_ledger(ledger)
            , m_lock(ledger.m_mutex)
        {
        }

        Ledger& m_ledger;
        std::unique_lock<std::mutex> m_lock;
    };

    Access access() { return Access(*this); }
    KeySnapshot snapshot();

    // Changes whenever the contents do.
    uint64_t revision() const { return m_revision.load(std::memory_order_relaxed); }

private:
    // Lets the index hold bare ids and still be searched by name.
    struct Identity {
        using is_transparent = void;
        using Name = std::pair<int, std::string_view>;

        Name nameOf(KeyId id) const { return {table->database(id), table->name(id)}; }
        static Name nameOf(const Name& name) { return name; }
        size_t operator()(const auto& key) const { return absl::Hash<Name>()(nameOf(key)); }
        bool operator()(const auto& a, const auto& b) const { return nameOf(a) == nameOf(b); }

        const KeyTable* table = nullptr;
    };

    void noteChange() { m_revision.store(revision() + 1, std::memory_order_relaxed); }

    std::mutex m_mutex;
    KeyTable m_table;
    absl::flat_hash_set<KeyId, Identity, Identity> m_index{0, Identity{&m_table}, Identity{&m_table}};
    std::atomic<uint64_t> m_revision = 0;
};

} // namespace kc
