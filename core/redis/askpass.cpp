#include "core/redis/askpass.h"

#include "core/base/guarded.h"
#include "core/base/platform.h"
#include "core/base/text.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <QLocalServer>
#include <QLocalSocket>

#include <cstdio>

namespace kc {
namespace {

constexpr auto SocketVariable = "KEYCLEAVE_ASKPASS_SOCKET";
constexpr int SocketTimeoutMs = 1000;

Guarded<QString>& program()
{
    static Guarded<QString> path;
    return path;
}

// A server can word some prompts, so they are cleaned like any other text of its.
QString cleaned(const QByteArray& question)
{
    QStringList lines;
    for (const QByteArray& line : question.trimmed().split('\n'))
        lines << abbreviated(line.trimmed().toStdString(), 500);
    return lines.mid(0, 20).join(u'\n');
}

} // namespace

AskpassServer::AskpassServer(const QString& socketPath, Prompter prompter)
    : m_prompter(std::move(prompter))
{
    const QEventLoop givesThisThreadADispatcher;
    m_listener = std::make_unique<QLocalServer>();
    m_listener->listen(socketPath);
}

AskpassServer::~AskpassServer() = default;

void AskpassServer::setProgram(const QString& path)
{
    program().update([&](QString& current) { current = path; });
}

QProcessEnvironment AskpassServer::environment() const
{
    const QString chosen = program().get();
    QProcessEnvironment environment = platform::environmentForChildren();
    environment.insert("SSH_ASKPASS", chosen.isEmpty() ? QCoreApplication::applicationFilePath() : chosen);
    environment.insert("SSH_ASKPASS_REQUIRE", "force");
    environment.insert(SocketVariable, m_listener->fullServerName());
    return environment;
}

bool AskpassServer::serve(const JobControl& control)
{
    if (!m_listener->waitForNewConnection(0))
        return false;
    const std::unique_ptr<QLocalSocket> asker(m_listener->nextPendingConnection());
    while (!asker->canReadLine() && asker->waitForReadyRead(SocketTimeoutMs)) {}
    const QList<QByteArray> words = asker->readLine().trimmed().split(' ');
    const QString text = cleaned(QByteArray::fromHex(words.value(0)));
    const bool isConfirmation = words.value(1) == "confirm" || text.contains("(yes/no");
    if (!m_prompter || words.value(1) == "none") // "touch your key" wants no answer
        return true;
    if (const auto answer =
            m_prompter({isConfirmation ? Prompt::Kind::Confirmation : Prompt::Kind::Secret, text}, control)) {
        asker->write((isConfirmation ? "yes" : answer->toUtf8()) + '\n');
        asker->waitForBytesWritten(SocketTimeoutMs);
    }
    return true;
}

std::optional<int> relayIfAskpass(int argc, char** argv)
{
    if (argc != 2 || !qEnvironmentVariableIsSet(SocketVariable))
        return std::nullopt;
    int noArguments = 1;
    const QCoreApplication application(noArguments, argv);
    QLocalSocket socket;
    socket.connectToServer(qEnvironmentVariable(SocketVariable));
    if (!socket.waitForConnected())
        return 1;
    socket.write(QByteArray(argv[1]).toHex() + ' ' + qgetenv("SSH_ASKPASS_PROMPT") + '\n');
    while (!socket.canReadLine()) {
        if (!socket.waitForReadyRead(-1))
            return 1;
    }
    std::fputs(socket.readLine().constData(), stdout);
    return 0;
}

} // namespace kc
