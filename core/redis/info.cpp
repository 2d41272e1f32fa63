#include "core/redis/info.h"

namespace kc {

Result<Info> Info::read(Connection& connection, std::initializer_list<std::string_view> sections)
{
    // Before Redis 7, INFO takes one section at a time.
    Info info;
    for (const std::string_view section : sections) {
        KC_LET(replies, connection.attempt({"INFO", section}));
        if (!replies)
            break;
        if (!replies->front().isError())
            info.add(replies->front().text());
    }
    return info;
}

void Info::add(std::string_view text)
{
    while (!text.empty()) {
        std::string_view line = takeUntil(text, '\n');
        if (line.ends_with('\r'))
            line.remove_suffix(1);
        const std::string_view name = takeUntil(line, ':');
        if (!name.empty() && name[0] != '#')
            m_fields.insert_or_assign(std::string(name), line);
    }
}

std::string_view Info::text(std::string_view name) const
{
    const auto field = m_fields.find(name);
    return field == m_fields.end() ? std::string_view() : std::string_view(field->second);
}

std::vector<std::pair<std::string_view, std::string_view>> Info::withPrefix(std::string_view prefix) const
{
    std::vector<std::pair<std::string_view, std::string_view>> found;
    for (auto field = m_fields.lower_bound(prefix); field != m_fields.end() && field->first.starts_with(prefix);
         ++field)
        found.emplace_back(std::string_view(field->first).substr(prefix.size()), field->second);
    return found;
}

std::string_view Info::part(std::string_view value, std::string_view name)
{
    while (!value.empty()) {
        std::string_view item = takeUntil(value, ',');
        if (takeUntil(item, '=') == name)
            return item;
    }
    return {};
}

} // namespace kc
