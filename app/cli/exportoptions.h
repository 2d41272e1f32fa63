#pragma once

#include "app/cli/options.h"

namespace kc::cli {

inline void addExports(CLI::App& command, ExportPaths& exports, size_t& top)
{
    command.add_option("--csv", exports.csv, "Write CSV; - is standard output")->type_name("FILE");
    command.add_option("--json", exports.json, "Write JSON; - is standard output")->type_name("FILE");
    addNumber<size_t>(command, "--top", top, 1, "Rows to print when no file is asked for");
}

} // namespace kc::cli
