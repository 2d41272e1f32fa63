#pragma once

#include "core/hot/commandtable.h"

#include <map>

namespace kc {

// Key specifications for the common commands, for servers that give none. A command that is not listed has no keys:
// guessing could take a value or a secret for one.
const std::map<std::string_view, std::vector<KeySpec>>& knownCommands();

} // namespace kc
