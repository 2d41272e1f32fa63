#include "core/demo/localserver.h"

#include "core/base/platform.h"
#include "core/redis/transport.h"

#include <QStandardPaths>

namespace kc {

QString LocalServer::findProgram()
{
    // Debian's redis-tools has the whole server under the name of its dump checker, and starts no service.
    for (const char* name : {"redis-server", "valkey-server", "redis-check-rdb", "valkey-check-rdb"}) {
        if (QString path = QStandardPaths::findExecutable(name); !path.isEmpty())
            return path;
    }
    return {};
}

LocalServer::~LocalServer()
{
    m_process.closeWriteChannel();
    m_process.waitForFinished();
}

Endpoint LocalServer::endpoint() const
{
    return {.socketPath = m_directory.filePath("redis.sock"), .readOnly = false};
}

Status LocalServer::start(const QString& program, const QStringList& options, JobControl& control)
{
    if (program.isEmpty())
        return fail(
            Error::Kind::Other,
            QObject::tr("No Redis or Valkey server is installed. Install one (on Debian, redis-tools is enough) "
                        "and try again."));
    // The binary decides by its own name whether it is the server or a checker.
    const QString link = m_directory.filePath("redis-server");
    if (!m_directory.isValid() || !QFile::link(program, link))
        return fail(Error::Kind::File,
                    QObject::tr("Cannot make a temporary folder in %1. Free some space there, or set TMPDIR.")
                        .arg(QDir::tempPath()));

    const QStringList configFile = options.mid(0, options.value(0).startsWith(u'/') ? 1 : 0);
    const QStringList defaults{"--port", "0", "--unixsocket", endpoint().socketPath, "--unixsocketperm", "700",
                               "--save", "",  "--dir",        m_directory.path(),    "--loglevel",       "warning"};
    const QStringList command = platform::tiedToInput(
        QStringList{link} + configFile + defaults + options.mid(configFile.size()), m_directory.path());
    m_process.setProcessEnvironment(platform::environmentForChildren());
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.start(command.first(), command.mid(1));
    m_process.waitForStarted();

    for (const TimePoint start = now(); since(start) < 20s && m_process.state() != QProcess::NotRunning;) {
        if (Transport::open(endpoint(), control))
            return {};
        KC_TRY(control.checkStop());
        m_process.waitForFinished(5);
    }
    return fail(
        Error::Kind::Other,
        QObject::tr("%1 did not start: %2").arg(program, QString::fromUtf8(m_process.readAll().right(400)).trimmed()));
}

} // namespace kc
