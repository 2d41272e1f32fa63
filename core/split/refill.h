#pragma once

#include "core/split/session.h"

namespace kc {

Result<std::vector<KeyProbe>> parkedCopies(Session& session, std::span<const PartSet> sets);

// Makes vanished parts again from their sources. The job's state names them until they are whole.
Status refill(Session& session, const std::vector<std::string>& parts);
// After an interruption, and before anything takes a half-filled part for the truth.
Status finishRefill(Session& session);

} // namespace kc
