#include "tests/support/daemons.h"

#include "core/base/platform.h"
#include "tests/support/fixtures.h"

#include <QStandardPaths>

#include <pwd.h>
#include <unistd.h>

namespace kc::test {

QString findTool(const QString& name)
{
    const QString folders =
        qEnvironmentVariable("KEYCLEAVE_TEST_TOOLS") + u':' + qEnvironmentVariable("PATH") + ":/usr/sbin";
    return QStandardPaths::findExecutable(name, folders.split(u':', Qt::SkipEmptyParts));
}

QByteArray runTool(const QString& name, const QStringList& arguments, const QString& folder)
{
    QProcess process;
    process.setWorkingDirectory(folder);
    process.start(findTool(name), arguments);
    process.closeWriteChannel();
    if (!process.waitForFinished() || process.exitCode() != 0)
        throw std::runtime_error((name.toUtf8() + ": " + process.readAllStandardError()).toStdString());
    return process.readAllStandardOutput();
}

QString writeFile(const QString& path, const QByteArray& contents)
{
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly, QFile::ReadOwner | QFile::WriteOwner)
        || file.write(contents) != contents.size())
        throw std::runtime_error("cannot write " + path.toStdString());
    return path;
}

Daemon::Daemon(const QStringList& command, const QString& folderToRemove)
{
    const QStringList tied = platform::tiedToInput(command, folderToRemove);
    m_process.setStandardOutputFile(QProcess::nullDevice());
    m_process.start(tied.first(), tied.mid(1));
    m_process.waitForStarted();
}

Daemon::~Daemon()
{
    m_process.closeWriteChannel();
    m_process.waitForFinished();
}

void Daemon::awaitPort(uint16_t port)
{
    waitUntil(
        [&] {
            if (m_process.state() == QProcess::NotRunning)
                throw std::runtime_error(m_process.readAllStandardError().toStdString());
            return Transport::open({.host = "127.0.0.1", .port = port}, JobControl()).has_value();
        },
        "a daemon to listen");
}

TestAuthority::TestAuthority()
{
    runTool("openssl",
            QString("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=Test-CA "
                    "-keyout ca.key -out ca.crt")
                .split(u' '),
            m_folder.path());
}

QString TestAuthority::issue(const QString& name, const QString& alternativeNames, int days)
{
    writeFile(m_folder.filePath("extensions"), "subjectAltName=" + alternativeNames.toUtf8());
    const QString request =
        "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=%1 -keyout %1.key -out %1.csr";
    const QString signing =
        "x509 -req -in %1.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days %2 -extfile extensions -out %1.crt";
    runTool("openssl", request.arg(name).split(u' '), m_folder.path());
    runTool("openssl", signing.arg(name).arg(days).split(u' '), m_folder.path());
    return m_folder.filePath(name);
}

QStringList TestAuthority::serverOptions(const QString& alternativeNames, int days)
{
    const QString files = issue("server", alternativeNames, days);
    return {"--tls-cert-file", files + ".crt", "--tls-key-file", files + ".key", "--tls-ca-cert-file", caFile()};
}

TestBastion::TestBastion(const QString& passphrase)
{
    runTool("ssh-keygen", {"-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", m_client.filePath("id")});
    runTool("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", m_host.filePath("key")});
    QFile::copy(m_client.filePath("id.pub"), m_host.filePath("authorized"));
    writeFile(m_host.filePath("config"),
              QString("ListenAddress 127.0.0.1:%1\nHostKey %2/key\nAuthorizedKeysFile %2/authorized\n"
                      "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n")
                  .arg(m_port)
                  .arg(m_host.path())
                  .toUtf8());
    QStringList command{findTool("sshd"), "-D", "-e", "-f", m_host.filePath("config")};
    QString user = getpwuid(geteuid())->pw_name;
    if (geteuid() == 0) { // as root, sshd wants a system account and folder of its own
        user = "daemon";
        QFile::copy(std::exchange(command[0], m_host.filePath("sshd")), m_host.filePath("sshd"));
        runTool("chown", {"-R", user, m_host.path()});
        command = QStringList{"setpriv", "--reuid=daemon", "--regid=daemon", "--clear-groups"} + command;
    }
    m_sshd = std::make_unique<Daemon>(command, m_host.path());
    m_sshd->awaitPort(m_port);
    writeFile(configFile(),
              QString("HostName 127.0.0.1\nPort %1\nUser %2\nIdentityFile %3/id\nIdentitiesOnly yes\n"
                      "IdentityAgent none\nUserKnownHostsFile %3/known\nGlobalKnownHostsFile none\n")
                  .arg(m_port)
                  .arg(user, m_client.path())
                  .toUtf8());
}

void TestBastion::trustHostKey()
{
    writeFile(m_client.filePath("known"),
              "[127.0.0.1]:" + QByteArray::number(m_port) + ' ' + readFile(m_host.filePath("key.pub")));
}

void TestBastion::trustAnotherHostKey()
{
    writeFile(m_client.filePath("known"),
              "[127.0.0.1]:" + QByteArray::number(m_port) + ' ' + readFile(m_client.filePath("id.pub")));
}

void TestBastion::addToConfig(const QByteArray& line)
{
    writeFile(configFile(), readFile(configFile()) + line + '\n');
}

} // namespace kc::test
