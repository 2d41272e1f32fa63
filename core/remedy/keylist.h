#pragma once

#include "core/base/result.h"

#include <optional>
#include <string>
#include <vector>

namespace kc {

struct KeyList {
    std::optional<int> database; // if the file or the caller names one
    std::vector<std::string> names;
    int64_t otherRows = 0; // of other databases
};

// Reads the columns "key" and, if there is one, "db" of a CSV file, as a scan writes it or a spreadsheet saves it
// again. Rows of several databases are refused unless one is chosen.
Result<KeyList> readKeyList(const QString& path, std::optional<int> database);

} // namespace kc
