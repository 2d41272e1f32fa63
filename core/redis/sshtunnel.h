#pragma once

#include "core/base/job.h"
#include "core/redis/askpass.h"
#include "core/redis/endpoint.h"

namespace kc {

// Reaches servers through one session of the system's ssh, so that the user's config, agent and known hosts apply.
// Each server gets a Unix socket in a private folder; no port is opened. For use from any thread.
class SshTunnel {
public:
    // `destination` is [user@]host[:port] or an alias. Without a prompter, whatever ssh would ask is a failure.
    static Result<std::shared_ptr<SshTunnel>> create(const QString& destination, const QString& configFile,
                                                     Prompter prompter);
    ~SshTunnel();
    Q_DISABLE_COPY_MOVE(SshTunnel)

    // Logs in first, if the session is not up.
    Result<QString> socketTo(const Endpoint& server, const JobControl& control);
    // Why a connection to one of those sockets was closed at once, if ssh has just said.
    std::optional<Error> refusal(const Endpoint& server);
    const QString& destination() const { return m_destination; }

private:
    class Session;

    SshTunnel(QString destination, QString configFile, Prompter prompter);

    QString m_destination;
    QString m_configFile;
    Prompter m_prompter;
    std::mutex m_mutex;
    std::shared_ptr<Session> m_session;
};

} // namespace kc
