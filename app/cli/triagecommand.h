#pragma once

#include "app/cli/options.h"

namespace kc::cli {

void describeTriage(CLI::App& app, Actions& actions);

} // namespace kc::cli
