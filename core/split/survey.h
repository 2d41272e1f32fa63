#pragma once

#include "core/split/preview.h"
#include "core/split/site.h"
#include "core/transfer/target.h"

namespace kc {

enum class SurveyDepth {
    Full,
    Quick, // reads only a sample where the parts' names are known without the data
};

struct Survey {
    SplitPreview preview; // without its texts
    std::vector<std::string> adoptedLabels;
    double elementsPerSecond = 0; // as they were read
};

// Works out what a plan would make, and what stands in its way. It writes nothing.
Result<Survey> surveySite(Site& site, const JobLimits& limits, SurveyDepth depth);

Error missingKey(std::string_view key, bool isFamily);

} // namespace kc
