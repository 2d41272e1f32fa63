#include "core/redis/sshtunnel.h"

#include "core/base/guarded.h"
#include "core/base/platform.h"
#include "core/base/text.h"

#include <QFileInfo>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace kc {
namespace {

constexpr auto Poll = 10ms;
constexpr auto LoginTimeout = 30s; // since the last prompt
constexpr auto ForwardTimeout = 5s;
constexpr qsizetype LogKept = 8192;

QString lastLineOf(const QString& log)
{
    return abbreviated(log.trimmed().section(u'\n', -1).trimmed().toStdString(), 300);
}

Error explainExit(const QString& destination, const QString& log)
{
    if (log.contains("IDENTIFICATION HAS CHANGED"))
        return {Error::Kind::Denied,
                QObject::tr("The SSH host key of %1 has changed. Someone may be intercepting the connection. If the "
                            "change is expected, remove the old key with ssh-keygen -R and connect again.")
                    .arg(destination)};
    if (log.contains("Host key verification failed"))
        return {Error::Kind::Denied,
                QObject::tr("The SSH host key of %1 is not known, and was not accepted. Log in once with ssh to "
                            "check it.")
                    .arg(destination)};
    const bool refused = log.contains("Permission denied") || log.contains("authentication failures");
    return {refused ? Error::Kind::Denied : Error::Kind::Disconnected,
            QObject::tr("SSH to %1 failed: %2")
                .arg(destination, log.trimmed().isEmpty() ? QObject::tr("no answer.") : lastLineOf(log))};
}

} // namespace

// One run of ssh. It works in its folder and is given relative paths, which need no escaping.
class SshTunnel::Session {
public:
    explicit Session(const SshTunnel& tunnel)
        : m_destination(tunnel.m_destination)
        , m_job([this, &tunnel](JobControl& control) { run(tunnel, control); })
    {
    }

    bool hasEnded() const { return m_job.isDone(); }
    QString takeLog()
    {
        return m_log.update([](QString& log) { return std::exchange(log, {}); });
    }

    Result<QString> socketTo(const QString& target, const JobControl& control)
    {
        std::unique_lock lock(m_mutex, std::defer_lock);
        // ssh makes its control socket once it has logged in.
        while (!QFileInfo::exists(m_folder.filePath("control")) || !lock.try_lock()) {
            if (m_job.waitFor(Poll))
                return fail(explainExit(m_destination, m_log.get()));
            KC_TRY(control.checkStop());
        }
        if (!m_sockets.contains(target)) {
            const QString socket = QStringLiteral("./%1.sock").arg(++m_forwards);
            KC_TRY(forward(socket + u':' + target, control));
            m_sockets[target] = m_folder.filePath(socket);
        }
        return m_sockets[target];
    }

private:
    void run(const SshTunnel& tunnel, JobControl& control)
    {
        if (!m_folder.isValid()) {
            m_log.update([&](QString& log) { log = m_folder.errorString(); });
            return;
        }
        // Forwardings in the user's config would open ports, and a remote command is not wanted.
        QStringList command{"ssh", "-N", "-M", "-S", "control"};
        for (const char* option : {"ControlPersist=no", "ClearAllForwardings=yes", "RemoteCommand=none",
                                   "ConnectTimeout=10", "ServerAliveInterval=5", "LogLevel=INFO"})
            command << "-o" << option;
        if (!tunnel.m_prompter)
            command << "-o"
                    << "BatchMode=yes";
        if (!tunnel.m_configFile.isEmpty())
            command << "-F" << tunnel.m_configFile;
        command << "--" << (m_destination.contains(u':') ? "ssh://" + m_destination : m_destination);
        command = platform::tiedToInput(command, m_folder.path());

        AskpassServer prompts(m_folder.filePath("askpass"), tunnel.m_prompter);
        QProcess ssh;
        ssh.setWorkingDirectory(m_folder.path());
        ssh.setProcessEnvironment(prompts.environment());
        ssh.setProcessChannelMode(QProcess::MergedChannels);
        ssh.start(command.first(), command.mid(1));
        bool loggedIn = false;
        for (TimePoint active = now(); ssh.state() != QProcess::NotRunning && !control.isStopped();) {
            ssh.waitForReadyRead(static_cast<int>((loggedIn ? 3 : 1) * Poll / 1ms));
            m_log.update([&](QString& log) { log = (log + QString::fromUtf8(ssh.readAll())).right(LogKept); });
            loggedIn = loggedIn || QFileInfo::exists(m_folder.filePath("control"));
            if (loggedIn || prompts.serve(control))
                active = now();
            if (since(active) > LoginTimeout)
                break;
        }
        ssh.closeWriteChannel();
        ssh.waitForFinished();
    }

    Status forward(const QString& route, const JobControl& control) const
    {
        QProcess ssh;
        ssh.setWorkingDirectory(m_folder.path());
        ssh.setProcessEnvironment(platform::environmentForChildren());
        ssh.start("ssh", {"-F", "none", "-S", "control", "-O", "forward", "-L", route, "unused"});
        for (const TimePoint start = now(); ssh.state() != QProcess::NotRunning;) {
            if (control.isStopped() || since(start) > ForwardTimeout)
                ssh.kill();
            ssh.waitForFinished(static_cast<int>(Poll / 1ms));
        }
        KC_TRY(control.checkStop());
        if (ssh.exitStatus() != QProcess::NormalExit || ssh.exitCode() != 0)
            return fail(explainExit(m_destination, ssh.readAllStandardError()));
        return {};
    }

    QString m_destination;
    QTemporaryDir m_folder;
    Guarded<QString> m_log;
    std::mutex m_mutex;
    std::map<QString, QString> m_sockets;
    int m_forwards = 0;
    Job m_job;
};

SshTunnel::SshTunnel(QString destination, QString configFile, Prompter prompter)
    : m_destination(std::move(destination))
    , m_configFile(std::move(configFile))
    , m_prompter(std::move(prompter))
{
}

SshTunnel::~SshTunnel() = default;

Result<std::shared_ptr<SshTunnel>> SshTunnel::create(const QString& destination, const QString& configFile,
                                                     Prompter prompter)
{
    static const QRegularExpression form(
        R"(^(?:ssh://|ssh\s+)?((?:\w[\w.@\\-]*@)?(?:\w[\w.-]*|\[[0-9a-f:.]+\])(?::\d{1,5})?)/?$)",
        QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = form.match(destination.trimmed());
    if (!match.hasMatch())
        return fail(Error::Kind::Invalid,
                    QObject::tr("Write the SSH host like user@bastion:22, or as an alias from your SSH config. "
                                "Options go in that config, and a password is asked for."));
    if (QStandardPaths::findExecutable("ssh").isEmpty())
        return fail(Error::Kind::Other, QObject::tr("There is no ssh program. Install OpenSSH's client."));
    return std::shared_ptr<SshTunnel>(new SshTunnel(match.captured(1), configFile, std::move(prompter)));
}

Result<QString> SshTunnel::socketTo(const Endpoint& server, const JobControl& control)
{
    // Servers announce some of these names, and ssh would expand ${...} in them.
    static const QRegularExpression plainHost(R"(^[\w.:-]+\z)");
    if (server.socketPath.isEmpty() && !server.host.contains(plainHost))
        return fail(Error::Kind::Protocol,
                    QObject::tr("“%1” is not a host name.").arg(abbreviated(server.host.toStdString(), 100)));
    std::unique_lock lock(m_mutex);
    if (!m_session || m_session->hasEnded())
        m_session = std::make_shared<Session>(*this);
    const std::shared_ptr<Session> session = m_session;
    lock.unlock();
    return session->socketTo(server.address(), control);
}

std::optional<Error> SshTunnel::refusal(const Endpoint& server)
{
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<Session> session = m_session;
    lock.unlock();
    std::this_thread::sleep_for(2 * Poll); // its message and the closing of the socket race
    const QString log = session && !session->hasEnded() ? session->takeLog() : QString();
    const qsizetype at = log.lastIndexOf("open failed: ");
    if (at < 0)
        return std::nullopt;
    return Error{Error::Kind::Disconnected,
                 QObject::tr("The SSH host %1 cannot reach %2 (%3). Give the address as that host sees it.")
                     .arg(m_destination, server.address(), lastLineOf(log.sliced(at).section(u'\n', 0, 0)))};
}

} // namespace kc
