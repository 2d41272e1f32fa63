#pragma once

#include "core/remedy/remedypreview.h"
#include "core/remedy/trimrule.h"

namespace kc::remedy {

// Works out what a trim would take from each key.
class TrimPreview {
public:
    TrimPreview(Link& link, const RemedyPlan& plan)
        : m_link(link)
        , m_plan(plan)
    {
    }

    // Sets the key's effect, or else the reason to leave it out.
    Status consider(PreviewedKey& key, QString& objection);
    void report(RemedyPreview& preview) const;

private:
    // Old items and entries can only be counted by reading them, so the preview stops at this many of each key.
    static constexpr int64_t MostCounted = 100'000;

    Result<int64_t> listExcess(const KeyProbe& key, QString& objection);
    Result<int64_t> streamExcess(const KeyProbe& key, QString& objection);
    Result<int64_t> sortedSetExcess(const KeyProbe& key, QString& objection);

    Link& m_link;
    const RemedyPlan& m_plan;
    bool m_isLowerBound = false;
    RemedyTally m_heldBack; // by consumer groups
    RemedyTally m_emptied;
    std::optional<Error> m_unclearEnd;
};

} // namespace kc::remedy
