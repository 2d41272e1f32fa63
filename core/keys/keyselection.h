#pragma once

#include "core/base/job.h"
#include "core/keys/keyquery.h"

namespace kc {

// The keys that one remedy is to work on.

constexpr int64_t MostSelectedKeys = 100'000;

Status checkSelectionSize(int64_t keys);

// The view's rows. Keys that the ledger has folded away are not among them.
Result<std::vector<KeyRef>> selectRows(const KeyView& view);

// Every key under the pattern, folded ones too.
Result<std::vector<KeyRef>> selectPattern(const KeyTable& keys, const PatternFilter& pattern,
                                          const JobControl& control);

} // namespace kc
