#pragma once

#include "app/cli/changes.h"
#include "app/cli/console.h"
#include "app/cli/source.h"
#include "core/remedy/remedypreview.h"

namespace kc::cli {

struct RemedyArguments {
    SourceArguments source;
    Pace pace = Pace::Auto;
    Changes<JobLimits> limits;
    bool isConfirmed = false;

    // For a new job.
    RemedyPlan plan;
    std::vector<std::string> keys; // as typed
    std::optional<std::string> match;
    std::optional<std::string> csv;
    bool isDryRun = false;
    bool isPlanOnly = false;

    std::string job; // for one that exists
};

// Previews a remedy, asks, and applies it.
Status startRemedy(const RemedyArguments& arguments);
Status runRemedyStep(const RemedyArguments& arguments, RemedyStep step);
Status showRemedy(const std::string& id);
Exit listRemedies();

} // namespace kc::cli
