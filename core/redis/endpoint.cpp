#include "core/redis/endpoint.h"

#include <QHostAddress>
#include <QObject>
#include <QRegularExpression>
#include <QUrl>
#include <QUrlQuery>

namespace kc {
namespace {

constexpr qsizetype MaxUrlLength = 16384; // room for the long tokens that cloud services use as passwords

tl::unexpected<Error> malformed(const QString& cause)
{
    return fail(
        Error::Kind::Invalid,
        QObject::tr("%1 Write the address like redis://user:password@host:6379/0 or unix:///path/to.sock.").arg(cause));
}

// People paste passwords as they are, so a percent sign that starts no escape means that nothing is escaped.
std::string decodeCredential(const QString& text)
{
    static const QRegularExpression strayPercent("%(?![0-9A-Fa-f]{2})");
    return (text.contains(strayPercent) ? text.toUtf8() : QByteArray::fromPercentEncoding(text.toUtf8())).toStdString();
}

// Cuts at the last @ ourselves: QUrl would take a # or / in a password for the end of the host.
void takeCredentials(QString& rest, Endpoint& endpoint)
{
    const qsizetype at = rest.lastIndexOf(u'@');
    if (at < 0)
        return;
    const QString credentials = rest.first(at);
    const qsizetype colon = credentials.indexOf(u':');
    if (colon >= 0)
        endpoint.user = decodeCredential(credentials.first(colon));
    endpoint.password = decodeCredential(credentials.sliced(colon + 1));
    rest = rest.sliced(at + 1);
}

Status readDatabase(const QString& text, Endpoint& endpoint)
{
    if (text.isEmpty())
        return {};
    bool isNumber = false;
    endpoint.database = text.toInt(&isNumber);
    if (!isNumber || *endpoint.database < 0 || *endpoint.database > MaxDatabase)
        return malformed(QObject::tr("The database must be a number from 0 to %1.").arg(MaxDatabase));
    return {};
}

Status readQuery(const QString& query, Endpoint& endpoint)
{
    for (const auto& [name, value] : QUrlQuery(query).queryItems(QUrl::FullyDecoded)) {
        if (name.toLower() != "db")
            return malformed(QObject::tr("Only db=NUMBER may follow the “?” of a URL."));
        KC_TRY(readDatabase(value, endpoint));
    }
    return {};
}

Status readHost(QString rest, Endpoint& endpoint)
{
    if (QHostAddress(rest).protocol() == QAbstractSocket::IPv6Protocol)
        rest = u'[' + rest + u']';
    const QUrl url("redis://" + rest, QUrl::StrictMode);
    if (url.port() == 0 || url.errorString().startsWith("Invalid port"))
        return malformed(QObject::tr("The port must be a number from 1 to 65535."));
    if (!url.isValid() || url.hasFragment())
        return malformed(QObject::tr("The host name is not valid."));
    if (url.host().isEmpty())
        return malformed(QObject::tr("The address names no host."));
    endpoint.host = url.host();
    endpoint.port = static_cast<uint16_t>(url.port(DefaultPort));
    QString database = url.path().mid(1);
    if (database.endsWith(u'/'))
        database.chop(1);
    return readDatabase(database, endpoint);
}

} // namespace

QString Endpoint::address() const
{
    if (!socketPath.isEmpty())
        return socketPath;
    return (host.contains(u':') ? u'[' + host + u']' : host) + u':' + QString::number(port);
}

QString withoutCredentials(QString message)
{
    static const QRegularExpression credentials(R"((?<=://).*@|\S*:(?!//)\S*@)");
    return message.replace(credentials, QStringLiteral("***@"));
}

Result<Endpoint> parseUrl(const QString& text)
{
    if (text.size() > MaxUrlLength)
        return malformed(QObject::tr("The address is longer than %1 characters.").arg(MaxUrlLength));
    QString rest = QString(text).remove(QChar::ByteOrderMark).trimmed();
    QString scheme = rest.startsWith(u'/') ? "unix" : "redis";
    static const QRegularExpression schemePrefix("^([A-Za-z][A-Za-z0-9+.-]{0,15})://");
    if (const auto match = schemePrefix.match(rest); match.hasMatch()) {
        scheme = match.captured(1).toLower();
        rest = rest.sliced(match.capturedLength());
    }
    const bool isUnix = scheme == "unix";
    if (!isUnix && scheme != "redis" && scheme != "valkey")
        return malformed(QObject::tr("Keycleave does not know the scheme “%1”.").arg(scheme));

    Endpoint endpoint;
    if (!isUnix || !rest.startsWith(u'/'))
        takeCredentials(rest, endpoint);
    const QString query = rest.section(u'?', 1);
    rest = rest.section(u'?', 0, 0);
    if (isUnix) {
        endpoint.socketPath = QUrl::fromPercentEncoding(rest.toUtf8());
        if (!endpoint.socketPath.startsWith(u'/'))
            return malformed(QObject::tr("The path of a socket must start with “/”."));
    } else {
        KC_TRY(readHost(rest, endpoint));
    }
    KC_TRY(readQuery(query, endpoint));
    return endpoint;
}

} // namespace kc
