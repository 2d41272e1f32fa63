#include "core/redis/address.h"

#include <QHostAddress>
#include <QObject>
#include <QRegularExpression>
#include <QUrl>

namespace kc {
namespace {

constexpr qsizetype MostPairs = 10'000;

} // namespace

QString Address::text() const
{
    return (host.contains(u':') ? u'[' + host + u']' : host) + u':' + QString::number(port);
}

Result<Address> parseAddress(QString text, uint16_t defaultPort)
{
    text = text.trimmed();
    if (QHostAddress(text).protocol() == QAbstractSocket::IPv6Protocol)
        text = u'[' + text + u']';
    const QUrl url("redis://" + text, QUrl::StrictMode);
    if (url.port() == 0 || url.errorString().startsWith("Invalid port"))
        return fail(Error::Kind::Invalid, QObject::tr("The port must be a number from 1 to 65535."));
    if (!url.isValid() || url.hasFragment() || url.hasQuery() || !url.path().isEmpty() || !url.userInfo().isEmpty())
        return fail(Error::Kind::Invalid, QObject::tr("The host name is not valid."));
    if (url.host().isEmpty())
        return fail(Error::Kind::Invalid, QObject::tr("The address names no host."));
    return Address{url.host(), static_cast<uint16_t>(url.port(defaultPort))};
}

Result<AddressMap> AddressMap::parse(const QString& text)
{
    static const QRegularExpression separator("[,;\r\n]");
    static const QRegularExpression arrow(R"(\s*(=>?|->)\s*|\s+)");
    const QStringList entries = QString(text).remove(QChar::ByteOrderMark).split(separator, Qt::SkipEmptyParts);
    if (entries.size() > MostPairs)
        return fail(Error::Kind::Invalid, QObject::tr("The address map has more than %1 entries.").arg(MostPairs));
    AddressMap map;
    for (const QString& entry : entries) {
        if (entry.trimmed().isEmpty())
            continue;
        const QStringList sides = entry.simplified().split(arrow);
        const Result<Address> from = parseAddress(sides.first(), 0);
        const Result<Address> to = parseAddress(sides.last(), 0);
        if (sides.size() != 2 || !from || !to)
            return fail(Error::Kind::Invalid,
                        QObject::tr("Entry %1 of the address map is not two addresses. Write it like "
                                    "10.0.0.5:6379=gateway:7001.")
                            .arg(map.m_pairs.size() + 1));
        map.m_pairs.emplace_back(*from, *to);
    }
    return map;
}

std::optional<Address> AddressMap::find(const Address& announced) const
{
    for (const uint16_t port : {announced.port, uint16_t{0}}) {
        for (const auto& [from, to] : m_pairs) {
            if (from.port == port && from.host.compare(announced.host, Qt::CaseInsensitive) == 0)
                return Address{to.host, to.port == 0 ? announced.port : to.port};
        }
    }
    return std::nullopt;
}

} // namespace kc
