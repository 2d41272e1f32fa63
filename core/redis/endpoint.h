#pragma once

#include "core/base/clock.h"
#include "core/redis/address.h"

#include <memory>
#include <optional>
#include <string>

namespace kc {

class SshTunnel;

constexpr int MaxDatabase = 65535;

struct TlsOptions {
    QString caFile; // trusted instead of the system's authorities
    QString certificateFile;
    QString keyFile;    // if it is not in the certificate's file
    QString serverName; // accepted in a certificate besides the host
    bool insecure = false;
};

// The Sentinels that say where a primary is.
struct SentinelGroup {
    std::vector<Address> addresses;
    std::string primaryName;
    std::string user;
    std::string password;
};

// Where a server is, how to get there and log in, and what may be done.
struct Endpoint {
    QString host;
    uint16_t port = DefaultPort;
    QString socketPath; // used instead of host and port when set
    std::string user;
    std::string password;
    std::optional<int> database; // none means all
    std::optional<TlsOptions> tls;
    std::optional<SentinelGroup> sentinel;
    std::shared_ptr<SshTunnel> tunnel;
    AddressMap addressMap;
    bool useReplicas = true;
    bool readOnly = true;
    Seconds connectTimeout = 5s;
    Seconds patience = 15s; // with a connection that has dropped

    // These hold no secret.
    QString address() const; // for messages and titles
    QString url() const;

    // The way to another node of this deployment.
    Endpoint toNode(const Address& announced) const;
};

// Reads redis[s]://[[user]:password@]host[:port][/db], unix://[[user]:password@]/path[?db=n],
// redis[s]+sentinel://[[user]:password@]host[:port][,host[:port]...]/name[/db] or a bare host[:port].
// An error never repeats the text, which may hold a password.
Result<Endpoint> parseUrl(const QString& text);

// A message that may quote a URL, with any user and password taken out.
QString withoutCredentials(QString message);

} // namespace kc
