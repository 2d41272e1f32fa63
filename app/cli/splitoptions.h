#pragma once

#include "app/cli/options.h"

namespace kc::cli {

// Adds `split` and the commands under it.
void describeSplit(CLI::App& app, Actions& actions);

} // namespace kc::cli
