#pragma once

#include "core/split/session.h"

namespace kc {

// Waits, and says whether anybody has read or written one of the keys meanwhile, on a primary or a replica. It goes by
// their idle time, which costs the server nothing and misses no call. Empty where the server keeps none.
Result<std::optional<bool>> wereUsedDuring(Session& session, std::span<const std::string> keys, Seconds spell);

} // namespace kc
