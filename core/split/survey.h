#pragma once

#include "core/split/preview.h"
#include "core/split/site.h"

namespace kc {

// A set of the patterns of families that have a job, by which a single key's job knows of them.
constexpr std::string_view FamiliesKey = "keycleave:families";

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

Error otherJob(std::string_view source, const QString& jobId);
Error readOnlyConnection();
Error missingKey(std::string_view key, bool isFamily);

} // namespace kc
