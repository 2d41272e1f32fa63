#pragma once

#include "core/base/result.h"

#include <QJsonArray>
#include <QJsonObject>

#include <span>

namespace kc {

// Reads an object in which every field is required, and remembers the first that is missing or of the wrong kind.
class JsonFields {
public:
    explicit JsonFields(QJsonObject object)
        : m_object(std::move(object))
    {
    }

    QString text(const char* name) { return take(name, QJsonValue::String).toString(); }
    bool flag(const char* name) { return take(name, QJsonValue::Bool).toBool(); }
    QJsonObject object(const char* name) { return take(name, QJsonValue::Object).toObject(); }
    std::string bytes(const char* name);
    int64_t integer(const char* name, int64_t least = 0, int64_t most = INT64_MAX);
    QJsonArray array(const char* name, QJsonValue::Type itemType);
    std::vector<std::string> bytesList(const char* name);
    bool isNull(const char* name) const { return m_object[name].isNull(); }

    // `names` are in the order of the enumeration.
    template <typename Enum>
    Enum oneOf(const char* name, std::span<const char* const> names)
    {
        return static_cast<Enum>(position(name, names));
    }

    Status status() const;

private:
    QJsonValue take(const char* name, QJsonValue::Type type);
    size_t position(const char* name, std::span<const char* const> names);
    void require(bool isValid, const char* name);

    const QJsonObject m_object;
    QString m_firstBad;
};

QJsonArray toJsonList(const std::vector<std::string>& names);

template <typename Enum>
const char* nameIn(std::span<const char* const> names, Enum value)
{
    return names[static_cast<size_t>(value)];
}

} // namespace kc
