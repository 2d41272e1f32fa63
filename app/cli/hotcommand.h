#pragma once

#include "app/cli/console.h"
#include "app/cli/source.h"
#include "core/keys/thresholds.h"
#include "core/triage/heatsurvey.h"

namespace kc::cli {

struct HotArguments {
    SourceArguments source;
    double seconds = 10;
    Pace pace = Pace::Auto;
    std::optional<HeatSource> heatSource; // none counts calls with MONITOR
    bool mayFallBack = true;
    Thresholds thresholds;
    ExportPaths exports;
    size_t top = 20;
};

Exit runHot(const HotArguments& arguments);

// What the source measures, and a table of its hottest rows.
QString surveyText(const HeatSurvey& survey, size_t top);

} // namespace kc::cli
