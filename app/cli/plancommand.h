#pragma once

#include "app/cli/changes.h"
#include "app/cli/console.h"
#include "app/cli/source.h"
#include "core/journal/jobrecord.h"
#include "core/redis/pacer.h"

namespace kc::cli {

struct PlanArguments {
    SourceArguments source;
    std::string key; // in its text form
    bool isFamily = false;
    std::optional<Strategy> strategy;
    std::vector<Group> groups;
    Changes<SplitPlan> plan;
    Changes<JobLimits> limits;
    bool inOneSlot = false;
    bool isDryRun = false;
    Pace pace = Pace::Auto;
};

Exit planSplit(const PlanArguments& arguments);

} // namespace kc::cli
