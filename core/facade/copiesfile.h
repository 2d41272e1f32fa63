#pragma once

#include "core/facade/facade.h"

namespace kc {

struct CopiedKey {
    std::string name;
    std::string marker;
    std::vector<std::string> copies;
};

struct CopiesPlan {
    std::string job;
    int database = 0;
    int64_t staleMs = 0;
    std::vector<CopiedKey> keys;
};

// The code through which an application uses the copies of hot keys: first the file for this job, then the runtime.
std::vector<GeneratedFile> generateCopies(const CopiesPlan& plan, Language language);

} // namespace kc
