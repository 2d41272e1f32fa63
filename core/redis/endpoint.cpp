#include "core/redis/endpoint.h"

#include <QHostAddress>
#include <QObject>
#include <QRegularExpression>
#include <QUrl>
#include <QUrlQuery>

namespace kc {
namespace {

constexpr uint16_t SentinelPort = 26379;
constexpr qsizetype MaxUrlLength = 16384; // room for the long tokens that cloud services use as passwords

std::unexpected<Error> malformed(const QString& cause)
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
void takeCredentials(QString& rest, bool beforePath, Endpoint& endpoint)
{
    const qsizetype at = rest.lastIndexOf(beforePath ? "@/" : "@");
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

Status readHosts(const QString& rest, bool areSentinels, Endpoint& endpoint)
{
    const QString hosts = rest.section(u'/', 0, 0);
    std::vector<Address> addresses;
    for (const QString& host : areSentinels ? hosts.split(u',') : QStringList{hosts}) {
        const Result<Address> address = parseAddress(host, areSentinels ? SentinelPort : DefaultPort);
        if (!address)
            return malformed(address.error().message);
        addresses.push_back(*address);
    }
    endpoint.host = addresses[0].host;
    endpoint.port = addresses[0].port;
    QStringList path = rest.section(u'/', 1).split(u'/', Qt::SkipEmptyParts);
    if (areSentinels && path.isEmpty())
        return fail(Error::Kind::Invalid,
                    QObject::tr("The URL lacks the primary's name. Write it like redis+sentinel://host:26379/name."));
    if (areSentinels)
        endpoint.sentinel = {addresses, QUrl::fromPercentEncoding(path.takeFirst().toUtf8()).toStdString()};
    return readDatabase(path.join(u'/'), endpoint);
}

bool isThisMachine(const QString& host)
{
    return host.isEmpty() || host == "localhost" || QHostAddress(host).isLoopback();
}

QString encoded(const QString& text)
{
    return QUrl::toPercentEncoding(text);
}

} // namespace

QString Endpoint::address() const
{
    if (!socketPath.isEmpty())
        return socketPath;
    return Address{host, port}.text();
}

QString Endpoint::url() const
{
    const QString login = user.empty() ? QString() : encoded(QString::fromStdString(user)) + ":@";
    const QString number = database ? QString::number(*database) : QString();
    if (!socketPath.isEmpty())
        return "unix://" + login + QUrl::toPercentEncoding(socketPath, "/") + (database ? "?db=" + number : QString());
    QString place = address();
    if (sentinel) {
        QStringList hosts;
        for (const Address& member : sentinel->addresses)
            hosts << member.text();
        place = hosts.join(u',') + u'/' + encoded(QString::fromStdString(sentinel->primaryName));
    }
    return QString(tls ? "rediss" : "redis") + (sentinel ? "+sentinel" : "") + "://" + login + place
        + (database ? u'/' + number : QString());
}

Endpoint Endpoint::toNode(const Address& announced) const
{
    Address target = announced;
    // A node that announces loopback, or nothing, means the machine that we reached.
    if (announced.host.isEmpty() || (isThisMachine(announced.host) && !isThisMachine(host)))
        target.host = host.isEmpty() ? QStringLiteral("127.0.0.1") : host;
    target = addressMap.find(announced).value_or(target);

    Endpoint node = *this;
    node.host = target.host;
    node.port = target.port;
    node.socketPath.clear();
    node.sentinel.reset();
    // Nodes often announce addresses, while all bear a certificate for the name that the user gave.
    if (node.tls && node.tls->serverName.isEmpty())
        node.tls->serverName = host;
    return node;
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
    static const QRegularExpression networkScheme("^(?:redis|valkey)(s?)([+-]sentinel)?$");
    const QRegularExpressionMatch network = networkScheme.match(scheme);
    if (!isUnix && !network.hasMatch())
        return malformed(QObject::tr("Keycleave does not know the scheme “%1”.").arg(scheme));

    Endpoint endpoint;
    if (!isUnix || !rest.startsWith(u'/'))
        takeCredentials(rest, isUnix, endpoint);
    const QString query = rest.section(u'?', 1);
    rest = rest.section(u'?', 0, 0);
    if (isUnix) {
        endpoint.socketPath = QUrl::fromPercentEncoding(rest.toUtf8());
        if (!endpoint.socketPath.startsWith(u'/'))
            return malformed(QObject::tr("The path of a socket must start with “/”."));
    } else {
        KC_TRY(readHosts(rest, network.capturedLength(2) > 0, endpoint));
        if (network.capturedLength(1) > 0)
            endpoint.tls.emplace();
    }
    KC_TRY(readQuery(query, endpoint));
    return endpoint;
}

} // namespace kc
