#pragma once

#include "core/keys/memorymodel.h"
#include "core/redis/pipeline.h"

namespace kc {

// Models the size of a collection that is too long for MEMORY USAGE to count without blocking, by walking all of it
// in paced batches. `onProgress` hears the fraction done. A key that changes its type meanwhile is an
// Error::Kind::Changed.
Result<KeyFacts> walkKey(Pipeline& pipeline, const MemoryModel& model, const std::string& key, KeyFacts facts,
                         const std::function<void(double)>& onProgress = {});

} // namespace kc
