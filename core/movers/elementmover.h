#pragma once

#include "core/movers/mover.h"

namespace kc {

// For hashes, sets and sorted sets, whose elements can be found by name.
class ElementMover : public Mover {
public:
    ElementMover(KeyReader& reader, Catalog& catalog, const Layout& layout)
        : Mover(reader, catalog, layout)
    {
    }

    Status cut(std::span<const KeyProbe> sources, const OnPiece& onPiece,
               const std::function<Status()>& afterSlice) override;
    Result<Verdict> compareAtRest(std::span<PartSet> sets, Baseline* baseline) override;
    Result<Verdict> compareLive(std::span<PartSet> sets) override;
    Result<bool> canAdopt(std::span<PartSet> sets) override;
    Result<bool> copyToParts(std::span<PartSet> sets) override;
    Result<bool> copyToSources(std::span<PartSet> sets) override;
};

} // namespace kc
