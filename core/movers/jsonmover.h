#pragma once

#include "core/movers/jsonobject.h"
#include "core/movers/mover.h"

namespace kc {

// For a string that holds a JSON object. It is read in slices, but parsed whole.
class JsonMover : public Mover {
public:
    static constexpr int64_t LargestText = 256 * MiB;

    JsonMover(KeyReader& reader, Catalog& catalog, const Layout& layout)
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
        std::string text;
        absl::flat_hash_map<std::string, std::string> inParts;
    };
    using OnDifference = std::function<void(const std::string& name, std::optional<std::string_view> inSource)>;

    Result<std::vector<Contents>> load(std::span<const PartSet> sets, Baseline* baseline);
    Result<std::vector<JsonProperty>> parse(const KeyProbe& source, std::string_view text) const;
    Status forEachDifference(const PartSet& set, const Contents& contents, const OnDifference& onDifference) const;
    Result<bool> mend(PartSet& set, const Contents& contents);
    Status rebuild(const PartSet& set, const Contents& contents);
    bool isHash() const { return plan().strategy == Strategy::JsonHash; }
};

} // namespace kc
