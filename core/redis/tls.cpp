#include "core/redis/tls.h"

#include "core/base/bytes.h"
#include "core/base/text.h"

#include <QFile>
#include <QSslKey>
#include <QSslSocket>

namespace kc {
namespace {

constexpr int64_t LargestFile = 4 * MiB; // twenty times the system's bundle

std::unexpected<Error> badFile(const QString& message)
{
    return fail(Error::Kind::File, message);
}

Result<QByteArray> readPem(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return badFile(QObject::tr("Cannot read %1: %2.").arg(path, file.errorString()));
    QByteArray pem = file.read(LargestFile + 1);
    if (pem.size() > LargestFile)
        return badFile(QObject::tr("%1 is over 4 MiB, so it is no certificate or key.").arg(path));
    return pem;
}

Result<QList<QSslCertificate>> readCertificates(const QString& path)
{
    KC_LET(pem, readPem(path));
    QList<QSslCertificate> certificates = QSslCertificate::fromData(pem + '\n');
    if (certificates.isEmpty())
        return badFile(QObject::tr("%1 holds no certificate in PEM form.").arg(path));
    return certificates;
}

Result<QSslKey> readKey(const QString& path)
{
    KC_LET(pem, readPem(path));
    if (pem.contains("ENCRYPTED"))
        return badFile(QObject::tr("The key in %1 has a passphrase, which Keycleave cannot use. Make a copy without "
                                   "one, with openssl pkey, that only you can read.")
                           .arg(path));
    for (const QSsl::KeyAlgorithm algorithm : {QSsl::Rsa, QSsl::Ec}) {
        if (QSslKey key(pem, algorithm); !key.isNull())
            return key;
    }
    return badFile(QObject::tr("%1 holds no RSA or EC private key in PEM form. Give the key's file.").arg(path));
}

bool hasError(const QSslSocket& socket, std::initializer_list<QSslError::SslError> kinds)
{
    return std::ranges::any_of(socket.sslHandshakeErrors(),
                               [&](const QSslError& error) { return std::ranges::contains(kinds, error.error()); });
}

} // namespace

Result<QSslConfiguration> tlsConfiguration(const TlsOptions& options)
{
    if (!QSslSocket::supportsSsl())
        return fail(Error::Kind::Other, QObject::tr("TLS needs OpenSSL's libraries, which are not installed."));
    QSslConfiguration configuration = QSslConfiguration::defaultConfiguration();
    configuration.setPeerVerifyMode(options.insecure ? QSslSocket::VerifyNone : QSslSocket::VerifyPeer);
    if (!options.caFile.isEmpty()) {
        KC_LET(authorities, readCertificates(options.caFile));
        configuration.setCaCertificates(authorities);
    }
    if (!options.certificateFile.isEmpty()) {
        KC_LET(chain, readCertificates(options.certificateFile));
        KC_LET(key, readKey(options.keyFile.isEmpty() ? options.certificateFile : options.keyFile));
        configuration.setLocalCertificateChain(chain);
        configuration.setPrivateKey(key);
    }
    return configuration;
}

QStringList acceptedNames(const Endpoint& endpoint)
{
    QStringList names{endpoint.tls->serverName, endpoint.host};
    names.removeAll(QString());
    names.removeDuplicates();
    return names.isEmpty() ? QStringList{"localhost"} : names;
}

bool isOnlyTheNameWrong(const QSslSocket& socket)
{
    return socket.sslHandshakeErrors().size() == 1 && hasError(socket, {QSslError::HostNameMismatch});
}

Error explainTlsFailure(const QSslSocket& socket, const Endpoint& endpoint)
{
    const QString address = endpoint.address();
    const QList<QSslError> errors = socket.sslHandshakeErrors();
    if (isOnlyTheNameWrong(socket)) {
        const QSslCertificate certificate = errors[0].certificate();
        QStringList names = certificate.subjectAlternativeNames().values();
        names = names.isEmpty() ? certificate.subjectInfo(QSslCertificate::CommonName) : names;
        return {Error::Kind::Denied,
                QObject::tr("The certificate of %1 is for another host name (%2). Connect by that name, or give it "
                            "as the TLS server name.")
                    .arg(address, abbreviated(names.join(", ").toStdString(), 200))};
    }
    if (hasError(socket, {QSslError::CertificateExpired, QSslError::CertificateNotYetValid}))
        return {Error::Kind::Denied,
                QObject::tr("The certificate of %1 has expired or is not valid yet. Renew it, or check this "
                            "computer's clock.")
                    .arg(address)};
    if (!errors.isEmpty())
        return {Error::Kind::Denied,
                QObject::tr("The certificate of %1 is not trusted (%2). Give the CA certificate that signed it.")
                    .arg(address, errors[0].errorString())};
    const QString detail = socket.errorString();

    if (socket.error() == QAbstractSocket::SslInvalidUserDataError || detail.contains("init SSL Context"))
        return {Error::Kind::File,
                QObject::tr(
                    "The private key does not belong to the client certificate, or is too weak. Check both files.")};
    if (detail.contains("alert"))
        return {Error::Kind::Denied,
                QObject::tr("%1 refused the TLS connection (%2). Give a client certificate that its CA signed.")
                    .arg(address, detail.section("::", -1))};
    return {Error::Kind::Disconnected,
            QObject::tr("%1 did not complete a TLS handshake. If it does not use TLS, connect with redis://.")
                .arg(address)};
}

} // namespace kc
