#pragma once

#include <string>
#include <string_view>

namespace kc {

// Cuts a key's name into the levels of the prefix tree: "user:42:cart" gives "user:", "42:" and "cart".
// Levels end at ":", "/" or "|"; in a name with none of those, at "_", "." or "#".
class Segments {
public:
    explicit Segments(std::string_view name);

    bool atEnd() const { return m_rest.empty() && m_taken > 0; }
    std::string_view next();

    // The separator that ends the segment last given, or nothing if it ends the name.
    std::string_view separator() const { return m_separator; }

private:
    std::string_view m_rest;
    std::string_view m_separator;
    uint8_t m_separatorClass;
    int m_taken = 0;
};

// The segment with each id (a number, hash, UUID, date, address or token) replaced by "*". The result views the
// segment itself or `buffer`.
std::string_view foldIds(std::string_view segment, size_t separatorLength, std::string& buffer);

} // namespace kc
