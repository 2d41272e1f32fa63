#pragma once

#include "core/hot/timeline.h"
#include "core/keys/keyquery.h"
#include "core/keys/ledger.h"
#include "core/triage/keyevidence.h"

namespace kc {

struct TriageReport;

// What is known of how keys are used, joined by name. Where both have a key's calls, the hot watch's count.
struct ActivitySources {
    HotRanking heat;
    std::shared_ptr<const EvidenceByKey> evidence = std::make_shared<EvidenceByKey>();
    std::shared_ptr<const TriageReport> triage; // null before the first

    std::optional<KeyActivity> of(const KeyRef& key) const;

    // A snapshot, and the activity of its keys by their ids.
    std::pair<KeySnapshot, KeyActivities> joinTo(Ledger& ledger) const;
};

} // namespace kc
