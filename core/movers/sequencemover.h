#pragma once

#include "core/movers/mover.h"

namespace kc {

// For lists and chunked strings. Their pieces have only a position, so a part is never patched or appended to after an
// interruption: one that differs is written again from its start, and nothing can be doubled.
class SequenceMover : public Mover {
public:
    SequenceMover(KeyReader& reader, Catalog& catalog, const Layout& layout)
        : Mover(reader, catalog, layout)
    {
    }

    Status cut(std::span<const KeyProbe> sources, const OnPiece& onPiece,
               const std::function<Status()>& afterSlice) override;
    Result<Verdict> compareAtRest(std::span<PartSet> sets, Baseline* baseline) override;
    Result<bool> copyToParts(std::span<PartSet> sets) override;
    Result<bool> copyToSources(std::span<PartSet> sets) override;

private:
    struct Contents {
        std::map<std::string, KeyDigest> wanted; // by label
        std::map<std::string, KeyDigest> found;
        bool isSameWhole = false; // read from the first part to the last

        std::vector<std::string> differingLabels() const;
    };

    Result<std::vector<Contents>> examine(std::span<const PartSet> sets, Baseline* baseline);
    bool isEqual(const PartSet& set, const Contents& contents) const;
    bool hasRightLength(const PartSet& set) const;
    Status mend(PartSet& set, const Contents& contents);
};

} // namespace kc
