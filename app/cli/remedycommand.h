#pragma once

#include "app/cli/options.h"

namespace kc::cli {

void describeRemedy(CLI::App& app, Actions& actions);

} // namespace kc::cli
