#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kc::archive {

// A JSON value whose strings stay bytes, in the line that it was parsed from.
struct Json {
    enum class Kind : uint8_t { Null, False, Count, Text, Array, Object, Other };

    Kind kind = Kind::Null;
    int64_t count = -1; // of a whole number that is not negative
    std::string_view text;
    std::vector<Json> children; // an object's names and values in turn

    // Writes over the line. Null if it is not JSON, or is nested deeper than an archive's.
    static Json parse(std::string& line);

    const Json& operator[](std::string_view name) const; // null if there is no such member
};

} // namespace kc::archive
