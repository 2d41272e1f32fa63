#pragma once

#include "core/remedy/remedyrecord.h"

namespace kc::remedy {

// What applying the job sends for one key, in outline.
QStringList commandsOf(const RemedyRecord& job, const std::string& key, KeyType type);

} // namespace kc::remedy
