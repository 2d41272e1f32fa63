#pragma once

#include "core/redis/serverstate.h"
#include "core/split/preview.h"

namespace kc {

QStringList commandsOf(const SplitPreview& preview);
QStringList consequencesOf(const SplitPreview& preview, const ServerState& server);
QStringList warningsOf(const SplitPreview& preview);

} // namespace kc
