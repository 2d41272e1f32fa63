#pragma once

#include "core/split/session.h"

namespace kc {

using NewName = std::function<std::string(std::string_view)>;

// Renames keys, or without `newName` unlinks them, each in a transaction that proves that it still has its digest.
// Stops at the first that does not, and returns it.
Result<std::optional<std::string>> changeIfUnchanged(Session& session, std::vector<std::string> keys, KeyType type,
                                                     const Baseline& digests, const NewName& newName = {});

// A state whose baseline is the parts as they are now.
Result<JobState> withPartDigests(Session& session);
Result<bool> haveAnyPartsMoved(Session& session);
// Or parks them, if the state says so.
Status removeParts(Session& session);

// For keys that no application knows of. Returns how many there were.
Result<int64_t> unlinkOwn(Session& session, const std::vector<std::string>& keys);

// Moves keys out of the way, for good: no step removes them. Says so in the report.
Status setAside(Session& session, const std::vector<std::string>& keys);

} // namespace kc
