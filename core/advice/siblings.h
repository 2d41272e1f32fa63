#pragma once

#include "core/advice/keyprofile.h"
#include "core/scan/readsession.h"

namespace kc {

// Estimates a key's siblings from the first few thousand names of a SCAN, whatever the size of the keyspace.
// None if they are few, or if SCAN is denied.
Result<std::optional<Siblings>> sampleSiblings(ReadSession& session, const Deployment& deployment, const KeyRef& key,
                                               const KeyFacts& facts);

} // namespace kc
