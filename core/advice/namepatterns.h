#pragma once

#include <map>
#include <set>
#include <string>

namespace kc {

// The name with a * for each id: "user:*:cart".
std::string patternOfName(std::string_view name);

// Lets a pattern such as "sku:*" stand for its fields where they are too many to be meant one by one.
class FieldClasses {
public:
    explicit FieldClasses(const std::set<std::string>& fields);

    // Its pattern, or the field itself.
    std::string of(const std::string& field) const;

private:
    std::map<std::string, size_t> m_counts;
};

} // namespace kc
