#pragma once

#include "core/redis/endpoint.h"

#include <QSslConfiguration>

class QSslSocket;

namespace kc {

// Reads the files that the options name.
Result<QSslConfiguration> tlsConfiguration(const TlsOptions& options);
// The names that the server's certificate may bear, likeliest first.
QStringList acceptedNames(const Endpoint& endpoint);
bool isOnlyTheNameWrong(const QSslSocket& socket);
Error explainTlsFailure(const QSslSocket& socket, const Endpoint& endpoint);

} // namespace kc
