#pragma once

#include "app/cli/changes.h"
#include "app/cli/console.h"
#include "app/cli/source.h"
#include "core/split/steprun.h"

namespace kc::cli {

struct StepArguments {
    Step step = Step::Observe;
    std::string job;
    SourceArguments source; // without a name, the job's own connection
    StepOptions options;
    Changes<JobLimits> limits;
    bool isConfirmed = false;
    std::optional<std::string> json;
};

constexpr bool writes(Step step)
{
    return step != Step::Verify && step != Step::Observe;
}

Exit runStep(const StepArguments& arguments);

} // namespace kc::cli
