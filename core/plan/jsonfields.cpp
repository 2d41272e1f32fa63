#include "core/plan/jsonfields.h"

#include "core/base/text.h"

#include <QObject>

namespace kc {

void JsonFields::require(bool isValid, const char* name)
{
    if (!isValid && m_firstBad.isEmpty())
        m_firstBad = name;
}

QJsonValue JsonFields::take(const char* name, QJsonValue::Type type)
{
    require(m_object[name].type() == type, name);
    return m_object[name];
}

std::string JsonFields::bytes(const char* name)
{
    return bytesFromText(text(name));
}

int64_t JsonFields::integer(const char* name, int64_t least, int64_t most)
{
    const int64_t value = m_object[name].toInteger(INT64_MIN);
    require(value >= least && value <= most, name);
    return std::clamp(value, least, most);
}

QJsonArray JsonFields::array(const char* name, QJsonValue::Type itemType)
{
    QJsonArray items = take(name, QJsonValue::Array).toArray();
    for (const auto& item : std::as_const(items))
        require(item.type() == itemType, name);
    return items;
}

std::vector<std::string> JsonFields::bytesList(const char* name)
{
    std::vector<std::string> names;
    for (const auto& item : array(name, QJsonValue::String))
        names.push_back(bytesFromText(item.toString()));
    return names;
}

size_t JsonFields::position(const char* name, std::span<const char* const> names)
{
    const auto found = std::ranges::find(names, text(name));
    require(found != names.end(), name);
    return found == names.end() ? 0 : static_cast<size_t>(found - names.begin());
}

Status JsonFields::status() const
{
    if (m_firstBad.isEmpty())
        return {};
    return fail(Error::Kind::File, QObject::tr("Its field “%1” is missing or not valid.").arg(m_firstBad));
}

QJsonArray toJsonList(const std::vector<std::string>& names)
{
    QJsonArray items;
    for (const std::string& name : names)
        items << printable(name);
    return items;
}

} // namespace kc
