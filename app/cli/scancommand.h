#pragma once

#include "app/cli/console.h"
#include "app/cli/source.h"
#include "core/scan/scan.h"

namespace kc::cli {

struct ScanArguments {
    SourceArguments source;
    ScanOptions options;
    ExportPaths exports;
    size_t top = 20;
};

Exit runScan(const ScanArguments& arguments);

} // namespace kc::cli
