#include "core/store/profile.h"

#include "core/redis/sshtunnel.h"

#include <QDir>
#include <QTextStream>

namespace kc {
namespace {

constexpr qint64 LongestPassword = 16384;

QString absolute(QString path)
{
    path = path.trimmed();
    if (path.startsWith("~/"))
        path.replace(0, 1, QDir::homePath());
    return path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
}

Result<std::string> secretFrom(const QString& file, const Secrets& secrets, Secret which)
{
    if (secrets.contains(which))
        return secrets.at(which);
    return file.isEmpty() ? std::string() : readPasswordFile(file);
}

} // namespace

Result<std::string> readPasswordFile(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return fail(Error::Kind::File,
                    QObject::tr("Cannot read the password file %1: %2.").arg(path, file.errorString()));
    if (file.permissions() & (QFile::ReadGroup | QFile::WriteGroup | QFile::ReadOther | QFile::WriteOther))
        return fail(Error::Kind::File,
                    QObject::tr("Other users can open the password file %1. Run chmod 600 on it.").arg(path));
    const QString password = QTextStream(file.read(4 * LongestPassword)).readAll().trimmed();
    if (password.isEmpty() || password.contains(u'\n') || password.size() > LongestPassword)
        return fail(Error::Kind::File,
                    QObject::tr("The password file %1 must hold one line: the password, of up to %2 characters.")
                        .arg(path)
                        .arg(LongestPassword));
    return password.toStdString();
}

Status Profile::normalise(Secrets& secrets)
{
    KC_LET(endpoint, parseUrl(url));
    if (!endpoint.password.empty())
        secrets.try_emplace(Secret::Password, endpoint.password);
    url = endpoint.url();
    for (QString* path : {&passwordFile, &sentinelPasswordFile, &caFile, &certificateFile, &keyFile, &sshConfigFile})
        *path = absolute(*path);
    for (QString* text : {&name, &sentinelUser, &serverName, &sshHost, &addressMap})
        *text = text->trimmed();

    // Going on without TLS would send the password in the clear.
    if (!endpoint.tls && (insecure || !(caFile + certificateFile + keyFile + serverName).isEmpty()))
        return fail(Error::Kind::Invalid, QObject::tr("TLS options need an address that starts with rediss://."));
    if (!keyFile.isEmpty() && certificateFile.isEmpty())
        return fail(Error::Kind::Invalid, QObject::tr("A private key needs its client certificate too."));
    if (!sshHost.isEmpty())
        KC_TRY(SshTunnel::create(sshHost, sshConfigFile, {}));
    KC_TRY(AddressMap::parse(addressMap));
    return {};
}

std::vector<Secret> Profile::secretsNeeded() const
{
    std::vector<Secret> needed;
    if (hasPassword && passwordFile.isEmpty())
        needed.push_back(Secret::Password);
    if (hasSentinelPassword && sentinelPasswordFile.isEmpty())
        needed.push_back(Secret::SentinelPassword);
    return needed;
}

QString Profile::promptFor(Secret secret) const
{
    return (secret == Secret::Password ? QObject::tr("Password for %1:") : QObject::tr("Sentinel password for %1:"))
        .arg(name.isEmpty() ? url : name);
}

Result<Endpoint> Profile::toEndpoint(const Secrets& secrets, const Prompter& sshPrompter) const
{
    KC_LET(endpoint, parseUrl(url));
    KC_LET(password, secretFrom(passwordFile, secrets, Secret::Password));
    KC_LET(map, AddressMap::parse(addressMap));
    endpoint.password = password;
    endpoint.addressMap = map;
    endpoint.useReplicas = !primaryOnly;
    endpoint.readOnly = !writable;
    if (endpoint.tls)
        endpoint.tls = {caFile, certificateFile, keyFile, serverName, insecure};
    if (endpoint.sentinel) {
        KC_LET(sentinelPassword, secretFrom(sentinelPasswordFile, secrets, Secret::SentinelPassword));
        endpoint.sentinel->user = sentinelUser.toStdString();
        endpoint.sentinel->password = sentinelPassword;
    }
    if (!sshHost.isEmpty()) {
        KC_LET(tunnel, SshTunnel::create(sshHost, sshConfigFile, sshPrompter));
        endpoint.tunnel = tunnel;
    }
    return endpoint;
}

} // namespace kc
