#pragma once

#include "core/movers/catalog.h"
#include "core/movers/comparison.h"

namespace kc {

// Keeps the TTLs of a source and its parts in step, also while the application renews them.
class Expiries {
public:
    Expiries(KeyReader& reader, const Layout& layout)
        : m_reader(reader)
        , m_layout(layout)
    {
    }

    // Once they run, groups with a TTL of their own are left out of everything else here.
    void setOwnTtlsRunning(bool running) { m_ownTtlsRun = running; }

    Status compare(std::span<const PartSet> sets, Comparison& comparison);
    Status copyToParts(std::span<const PartSet> sets);
    Status copyToSource(const PartSet& set);
    Status holdParts(std::span<const PartSet> sets); // so that none expires

    // When the key would expire if it were whole. Without a part to go by, when the source does.
    int64_t logicalExpiry(const PartSet& set) const;
    Status startOwnTtls(std::span<const PartSet> sets, Baseline* baseline);

    struct Change {
        std::string key;
        int64_t wantedMs;
        int64_t foundMs = NoExpiry;
    };
    Status apply(std::span<const Change> changes);

private:
    Result<std::vector<Change>> gaps(std::span<const PartSet> sets);
    std::vector<std::string> followers(const PartSet& set) const;

    KeyReader& m_reader;
    const Layout& m_layout;
    bool m_ownTtlsRun = false;
};

QString expiryText(int64_t expiryMs);

} // namespace kc
