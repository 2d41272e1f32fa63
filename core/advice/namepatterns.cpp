#include "core/advice/namepatterns.h"

#include "core/keys/segments.h"

namespace kc {

std::string patternOfName(std::string_view name)
{
    std::string pattern;
    std::string buffer;
    for (Segments segments(name); !segments.atEnd();) {
        const std::string_view segment = segments.next();
        pattern += foldIds(segment, segments.separator().size(), buffer);
    }
    return pattern;
}

FieldClasses::FieldClasses(const std::set<std::string>& fields)
{
    for (const std::string& field : fields)
        ++m_counts[patternOfName(field)];
}

std::string FieldClasses::of(const std::string& field) const
{
    constexpr size_t mostNamed = 32;
    const auto found = m_counts.find(patternOfName(field));
    return found != m_counts.end() && found->second > mostNamed ? found->first : field;
}

} // namespace kc
