#pragma once

#include "core/plan/layout.h"
#include "core/transfer/link.h"

namespace kc {

struct FamilyScan {
    static constexpr int64_t MostKeys = 2'000'000;

    std::vector<std::string> sources; // sorted; also those of which only a part, or a parked copy, exists
    std::vector<std::string> someParts;
};

// Where a job keeps a source that it has retired.
std::string parkedKey(std::string_view source, const QString& jobId);

// Calls `onKey` for every key that matches, on every primary, until it returns false. A key can come twice.
Status scanKeys(Link& link, const std::string& glob, const std::function<bool(std::string_view)>& onKey);
std::string globForPrefix(std::string_view prefix);

// With a job's id, its parked keys are looked for as well.
Result<FamilyScan> scanFamily(Link& link, const Layout& layout, const QString& parkedBy = {});

} // namespace kc
