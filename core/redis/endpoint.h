#pragma once

#include "core/base/result.h"

#include <optional>
#include <string>

namespace kc {

constexpr uint16_t DefaultPort = 6379;
constexpr int MaxDatabase = 65535;

// Where a server is and how to log in to it.
struct Endpoint {
    QString host;
    uint16_t port = DefaultPort;
    QString socketPath; // used instead of host and port when set
    std::string user;
    std::string password;
    std::optional<int> database; // none means all

    // Names the server in messages and titles. Holds no secret.
    QString address() const;
};

// Reads redis://[[user]:password@]host[:port][/db], unix://[[user]:password@]/path[?db=n] or a bare host[:port].
// An error never repeats the text, which may hold a password.
Result<Endpoint> parseUrl(const QString& text);

// A message that may quote a URL, with any user and password taken out.
QString withoutCredentials(QString message);

} // namespace kc
