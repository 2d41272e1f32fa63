#pragma once

#include "app/cli/console.h"
#include "core/scan/scan.h"

namespace kc::cli {

struct ScanArguments {
    std::string source;
    ScanOptions options;
    ExportPaths exports;
    size_t top = 20;
};

Exit runScan(const ScanArguments& arguments);

} // namespace kc::cli
