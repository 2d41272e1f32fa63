#pragma once

#include "core/movers/mover.h"

namespace kc {

std::string labelOf(const Layout& layout, const Element& element);

// Compares sources with their parts element by element, both ways, and can mend one side.
//
// Dual writers change both sides in one transaction, so an element that is equal in one transaction of ours stays
// equal. A scan returns every element that is there throughout, and one that comes or goes meanwhile was written to
// both sides. So a run that finds nothing proves the sides equal, without stopping anyone.
class Reconciler {
public:
    Reconciler(KeyReader& reader, Catalog& catalog, const Layout& layout, std::span<PartSet> sets,
               std::optional<Side> toMend);

    Result<Verdict> run();
    Status checkParts(); // only that they hold nothing but what their sources do
    const Verdict& verdict() const { return m_verdict; }

private:
    struct Check {
        size_t set;
        std::string label;
        std::string_view name;
        std::optional<Element> inSource;
        std::optional<Element> inPart;
    };

    Status checkSources();
    Status resolveAll(std::span<const Found> found, Side scanned, const std::function<Check(const Found&)>& toCheck);
    Status resolve(std::vector<Check> checks, Side scanned);
    Result<Answers> look(std::vector<Check>& checks, std::optional<Side> known);
    bool follow(Check& check, Side scanned) const;
    std::optional<Element> wanted(const Check& check) const;
    bool differs(const Check& check, Side scanned) const;
    Status dropDuplicates(std::vector<Check>& differing);
    void report(const Check& check, Side scanned);
    Status mend(std::span<const Check> checks, bool byDifference);
    std::string keyOf(const Check& check, Side side) const;

    KeyReader& m_reader;
    Catalog& m_catalog;
    const Layout& m_layout;
    KeyType m_type;
    std::span<PartSet> m_sets;
    std::optional<Side> m_toMend;
    SharedCost m_lookCost = std::make_shared<UnitCost>(1us);
    SharedCost m_mendCost = std::make_shared<UnitCost>(1us);
    Verdict m_verdict;
    absl::flat_hash_set<std::string> m_lackingParts;
};

} // namespace kc
