#include "tests/support/testserver.h"

#include <QRandomGenerator>
#include <QTcpServer>

#include <csignal>

namespace kc::test {

namespace {

// No test may touch the user's own store, keychain or password.
void isolateFromUser()
{
    static const QTemporaryDir home;
    qputenv("XDG_DATA_HOME", home.path().toUtf8());
    qputenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=" + home.filePath("no-bus").toUtf8());
    for (const char* name :
         {"REDISCLI_AUTH", "KEYCLEAVE_SENTINEL_AUTH", "GNOME_KEYRING_CONTROL", "XDG_CURRENT_DESKTOP"})
        qunsetenv(name);
}
Q_COREAPP_STARTUP_FUNCTION(isolateFromUser)

} // namespace

void waitUntil(const std::function<bool()>& condition, const char* what, Seconds timeout)
{
    if (!QTest::qWaitFor(condition, static_cast<int>(timeout / 1ms)))
        throw std::runtime_error(std::string("timed out waiting for ") + what);
}

// A node also listens 10,000 higher. Both are below the ports that the system hands out.
uint16_t freeClusterPort()
{
    for (;;) {
        const auto port = static_cast<uint16_t>(QRandomGenerator::global()->bounded(12'000, 22'000));
        if (QTcpServer().listen(QHostAddress::LocalHost, port)
            && QTcpServer().listen(QHostAddress::LocalHost, static_cast<uint16_t>(port + 10'000)))
            return port;
    }
}

uint16_t freePort()
{
    QTcpServer listener;
    listener.listen(QHostAddress::LocalHost);
    return listener.serverPort();
}

QStringList serverPrograms()
{
    return QStringList{LocalServer::findProgram()}
    + qEnvironmentVariable("KEYCLEAVE_TEST_SERVERS").split(u':', Qt::SkipEmptyParts);
}

TestServer::TestServer(const QStringList& options, const QString& program, uint16_t port)
    : m_port(port)
{
    const QStringList listening{"--port", QString::number(port), "--bind", "127.0.0.1", "-::1"};
    must(m_process.start(program, options.contains("--sentinel") ? options + listening : listening + options,
                         m_control));
}

Connection& TestServer::connection()
{
    if (!m_connection.isOpen())
        must(m_connection.open());
    return m_connection;
}

Replies TestServer::call(Command command)
{
    return must(connection().call(command));
}

void TestServer::send(const Batch& batch)
{
    const Replies replies = must(connection().exchange(batch));
    for (const Reply reply : replies) {
        if (reply.isError())
            throw std::runtime_error(std::string(reply.text()));
    }
}

void TestServer::awaitCopyOf(TestServer& primary)
{
    const auto offset = primary.info().number("master_repl_offset");
    waitUntil(
        [&] { return info().text("master_link_status") == "up" && info().number("master_repl_offset") >= offset; },
        "a replica to catch up");
}

bool TestServer::offers(Command command)
{
    return must(connection().attempt(command)).has_value();
}

Info TestServer::info(std::string_view section)
{
    return must(Info::read(connection(), {section}));
}

int64_t TestServer::callsOf(std::string_view command)
{
    return parseNumber(Info::part(info("commandstats").text("cmdstat_" + std::string(command)), "calls")).value_or(0);
}

Endpoint TestServer::addUser(std::string_view name, const QString& rules)
{
    for (const QString& rule : ("on >pw " + rules).split(u' ')) {
        const bool isUnknown = (rule == "+client|no-touch" && !offers({"CLIENT", "NO-TOUCH", "OFF"}))
            || (rule == "+pexpiretime" && !offers({"PEXPIRETIME", ""}))
            || (rule.startsWith("+hpexpire") && !offers({"HPEXPIRETIME", "", "FIELDS", "1", "f"}));
        const bool isCovered = rule == "~keycleave:*" && rules.contains("~*");
        if (!isUnknown && !isCovered)
            call({"ACL", "SETUSER", name, rule.toStdString()});
    }
    Endpoint user = endpoint();
    user.user = name;
    user.password = "pw";
    return user;
}

void TestServer::signal(int number)
{
    if (m_processId == 0)
        m_processId = info().number("process_id").value_or(0);
    if (m_processId <= 0 || kill(static_cast<pid_t>(m_processId), number) != 0)
        throw std::runtime_error("cannot signal the server");
}

void ServerSuite::initTestCase_data()
{
    QTest::addColumn<QString>("program");
    for (const QString& program : serverPrograms())
        QTest::newRow(qPrintable(program.section(u'/', -3, -3))) << program;
}

QString ServerSuite::program()
{
    QFETCH_GLOBAL(QString, program);
    return program;
}

TestServer& ServerSuite::server()
{
    return m_server ? *m_server : restartWith({});
}

TestServer& ServerSuite::restartWith(const QStringList& options)
{
    m_server = std::make_unique<TestServer>(options, program());
    return *m_server;
}

Traffic::Traffic(const Endpoint& endpoint, const Batch& batch, Seconds pause)
    : m_job([=, this](JobControl& control) {
        Endpoint writable = endpoint;
        writable.readOnly = false;
        Connection connection(writable, control);
        for (Status open = connection.open(); open && connection.exchange(batch) && control.sleepFor(pause);)
            ++m_rounds;
    })
{
    if (!QTest::qWaitFor([this] { return m_rounds > 0; }))
        throw std::runtime_error("the traffic did not start");
}

} // namespace kc::test
