#pragma once

#include "core/base/result.h"

#include <string>
#include <vector>

namespace kc {

constexpr std::string_view JsonSpace = " \t\r\n";

struct JsonProperty {
    std::string name;
    std::string_view value; // exactly as it stands in the text, so that no number loses a digit
};

// The top-level properties, in order. Fails unless the text is one valid object whose names all differ.
Result<std::vector<JsonProperty>> parseJsonObject(std::string_view text);

std::string jsonString(std::string_view text);

} // namespace kc
