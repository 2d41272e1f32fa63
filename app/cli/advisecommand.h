#pragma once

#include "app/cli/options.h"

namespace kc::cli {

inline void describeAdvise(CLI::App& /*app*/, Actions& /*actions*/) {}

} // namespace kc::cli
