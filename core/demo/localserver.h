#pragma once

#include "core/base/job.h"
#include "core/redis/endpoint.h"

#include <QProcess>
#include <QTemporaryDir>

namespace kc {

// A private server process, on a Unix socket that only this user can open. It saves nothing, and ends when this
// object or this program does, however that happens.
class LocalServer {
public:
    // The first server binary on the PATH; empty if there is none.
    static QString findProgram();

    LocalServer() = default;
    ~LocalServer();
    Q_DISABLE_COPY_MOVE(LocalServer)

    // Returns once the server accepts connections. `options` are added to its command line, and may
    // begin with a config file.
    Status start(const QString& program, const QStringList& options, JobControl& control);

    Endpoint endpoint() const;

private:
    QTemporaryDir m_directory;
    QProcess m_process;
};

} // namespace kc
