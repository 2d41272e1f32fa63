#pragma once

#include "core/facade/facade.h"
#include "core/remedy/remedyrecord.h"

namespace kc {

// The application reads a key whole to refresh its copies, so these are small and few.
constexpr int64_t MostCopiedKeys = 100;
constexpr int64_t MostCopiedElements = 5000;
constexpr int64_t MostCopiedBytes = 1024 * 1024;

std::vector<std::string> copyNames(const RemedyRecord& job, std::string_view key);

// The code through which an application reads and writes the keys of a job of copies.
Result<std::vector<GeneratedFile>> generateCopiesCode(const RemedyRecord& job, Language language);

} // namespace kc
