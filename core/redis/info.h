#pragma once

#include "core/redis/connection.h"

#include <map>

namespace kc {

// The fields of one or more INFO replies.
class Info {
public:
    // Empty if the server does not offer INFO.
    static Result<Info> read(Connection& connection, std::initializer_list<std::string_view> sections = {"default"});

    void add(std::string_view text);

    bool isEmpty() const { return m_fields.empty(); }
    std::string_view text(std::string_view name) const;
    std::optional<int64_t> number(std::string_view name) const { return parseNumber(text(name)); }
    std::optional<double> real(std::string_view name) const { return parseNumber<double>(text(name)); }

    // The fields whose names start with `prefix`, without it.
    std::vector<std::pair<std::string_view, std::string_view>> withPrefix(std::string_view prefix) const;

    // One part of a value such as "keys=3,expires=1".
    static std::string_view part(std::string_view value, std::string_view name);

private:
    std::map<std::string, std::string, std::less<>> m_fields;
};

} // namespace kc
