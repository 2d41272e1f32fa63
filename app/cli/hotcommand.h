#pragma once

#include "app/cli/console.h"
#include "app/cli/source.h"
#include "core/keys/thresholds.h"
#include "core/redis/pacer.h"

namespace kc::cli {

struct HotArguments {
    SourceArguments source;
    double seconds = 10;
    Pace pace = Pace::Auto;
    Thresholds thresholds;
    ExportPaths exports;
    size_t top = 20;
};

Exit runHot(const HotArguments& arguments);

} // namespace kc::cli
