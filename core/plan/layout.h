#pragma once

#include "core/plan/plan.h"

#include <optional>

namespace kc {

// Where a plan puts each element, and what its keys are called. Generated code must agree with this to the byte.
//
// A part is known by its label, which stands for <part> in the template. A layout is fixed if the plan gives all its
// labels. Otherwise a manifest lists them: a hash, named like a part with the label ManifestLabel, that holds
//   pages:     "head" and "tail", the numbers of the first and last page, which may be negative
//   chunks:    "head" and "tail" likewise, and "bytes", the length of the whole
//   periods:   a field for each label, with the value "1"; its part may since have been emptied
//   JSON keys: a field for each property, with a number that gives its place in the object
class Layout {
public:
    static constexpr std::string_view ManifestLabel = "__manifest";
    static constexpr std::string_view JsonHashLabel = "fields";
    static constexpr std::string_view RestLabel = "rest";
    static constexpr std::string_view UndatedLabel = "undated";

    explicit Layout(SplitPlan plan);

    const SplitPlan& plan() const { return m_plan; }
    bool isFixed() const { return !m_labels.empty(); }
    const std::vector<std::string>& fixedLabels() const { return m_labels; }
    KeyType partType() const;
    int64_t ownTtlMs(std::string_view label) const;

    // The part for a hash's field, a set's or sorted set's member, or a list's item when split by period.
    std::string labelFor(std::string_view element, double score = 0) const;

    std::string partKey(std::string_view source, std::string_view label) const;
    std::string manifestKey(std::string_view source) const { return partKey(source, ManifestLabel); }

    // Fails if the part would take the name of a source.
    Status checkPartKey(std::string_view source, std::string_view key) const;

    // For a family. Each is empty if the key is not such a one.
    std::optional<std::string_view> idOf(std::string_view source) const;
    std::optional<std::string> sourceOfPart(std::string_view key) const; // of a fixed part or a manifest
    std::string sourceWithId(std::string_view id) const;
    std::string commonPrefix() const; // of its sources and parts

private:
    bool hasLabel(std::string_view label) const;
    std::string periodOf(double time) const;
    std::string periodIn(std::string_view item) const;

    SplitPlan m_plan;
    std::vector<std::string> m_labels;
};

// "keycleave:{N}:<purpose>:<key>", where N is the least number that puts it in the key's slot.
std::string keyBeside(std::string_view key, std::string_view purpose);

// A hash. Its field "job" is the job's id, and "state" is dual, split, parts or done; without "state", it is none.
inline std::string markerKey(const SplitPlan& plan)
{
    return keyBeside(plan.source, "marker");
}

// A template that keeps every part in its source's slot.
std::string oneSlotTemplate(const SplitPlan& plan);

bool matchesPattern(std::string_view pattern, std::string_view name);
bool patternsOverlap(std::string_view a, std::string_view b);

} // namespace kc
