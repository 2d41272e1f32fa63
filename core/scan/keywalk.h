#pragma once

#include "core/keys/memorymodel.h"
#include "core/scan/elementreader.h"

namespace kc {

// Models the size of a collection that is too long for MEMORY USAGE to count without blocking, by walking all of it
// in paced batches. `onProgress` hears the fraction done. A key that changes its type meanwhile is an
// Error::Kind::Changed.
//
// `onElements` sees each batch, and can end the walk by returning false. The size is then only a sampled one.
Result<KeyFacts> walkKey(Pipeline& pipeline, const MemoryModel& model, const std::string& key, KeyFacts facts,
                         const std::function<void(double)>& onProgress = {},
                         const std::function<bool(std::span<const ScannedElement>)>& onElements = {});

} // namespace kc
