#include "tests/support/testserver.h"

#include <QTcpServer>

#include <csignal>

namespace kc::test {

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
    must(m_process.start(program, QStringList{"--port", QString::number(port), "--bind", "127.0.0.1", "-::1"} + options,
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
    for (const QString& rule : ("on >pw " + rules).split(u' '))
        call({"ACL", "SETUSER", name, rule.toStdString()});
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

TestServer& ServerSuite::server()
{
    return m_server ? *m_server : restartWith({});
}

TestServer& ServerSuite::restartWith(const QStringList& options)
{
    QFETCH_GLOBAL(const QString, program);
    m_server = std::make_unique<TestServer>(options, program);
    return *m_server;
}

Traffic::Traffic(const Endpoint& endpoint, const Batch& batch, Seconds pause)
    : m_job([=, this](JobControl& control) {
        Connection connection(endpoint, control);
        for (Status open = connection.open(); open && connection.exchange(batch) && control.sleepFor(pause);)
            ++m_rounds;
    })
{
    if (!QTest::qWaitFor([this] { return m_rounds > 0; }))
        throw std::runtime_error("the traffic did not start");
}

} // namespace kc::test
