#pragma once

#include "core/advice/keyprofile.h"
#include "core/plan/plan.h"
#include "core/triage/keyevidence.h"

namespace kc {

struct ProposedGroup {
    Group group;
    double reads = 0; // a second
    double writes = 0;
    int64_t bytes = 0; // estimated
};

struct GroupProposal {
    std::vector<ProposedGroup> groups; // busiest first; the fields that none takes are left to "rest"
    double onePartShare = 0;           // of the calls that name fields, those that would need only one part

    std::vector<Group> forPlan() const;
};

// Puts the fields that commands name together in one group, unless that would give the hash only one part.
// The groups always pass SplitPlan::check().
GroupProposal proposeGroups(const KeyProfile& profile, const std::vector<FieldUse>& uses);

} // namespace kc
