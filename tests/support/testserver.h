#pragma once

#include "core/demo/localserver.h"
#include "core/redis/info.h"

#include <QTest>

namespace kc::test {

// The value of a result that the test cannot go on without.
template <typename T>
T must(Result<T> result)
{
    if (!result)
        throw std::runtime_error(result.error().message.toStdString());
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

// Throws if it does not come true in time.
void waitUntil(const std::function<bool()>& condition, const char* what, Seconds timeout = 60s);

uint16_t freePort();
uint16_t freeClusterPort();

// The server on the PATH, and those listed in KEYCLEAVE_TEST_SERVERS.
QStringList serverPrograms();

// A real server on a loopback port, with a connection of its own for setting it up and checking it.
class TestServer {
public:
    explicit TestServer(const QStringList& options = {}, const QString& program = LocalServer::findProgram(),
                        uint16_t port = freePort());

    Endpoint endpoint() const { return {.host = "127.0.0.1", .port = m_port, .readOnly = false}; }
    Endpoint socket() const { return m_process.endpoint(); }
    QString url() const { return "redis://" + endpoint().address(); }

    // These throw on an error reply.
    Replies call(Command command);
    void send(const Batch& batch);
    int64_t number(Command command) { return call(command).front().integer().value_or(-1); }
    void lua(std::string_view script) { call({"EVAL", script, "0"}); }
    int64_t exactSize(std::string_view key) { return number({"MEMORY", "USAGE", key, "SAMPLES", "0"}); }

    bool offers(Command command);
    Info info(std::string_view section = "default");
    int64_t callsOf(std::string_view command);

    // An ACL user with the password "pw" and these rules.
    Endpoint addUser(std::string_view name, const QString& rules);

    void awaitCopyOf(TestServer& primary);
    void signal(int number);

private:
    Connection& connection();

    uint16_t m_port;
    int64_t m_processId = 0;
    JobControl m_control;
    LocalServer m_process;
    Connection m_connection{m_process.endpoint(), m_control};
};

// A suite whose every test runs once for each server program, with a fresh server.
class ServerSuite : public QObject {
    Q_OBJECT
protected:
    static QString program();
    TestServer& server();
    TestServer& restartWith(const QStringList& options);

protected slots:
    void initTestCase_data();
    void cleanup() { m_server.reset(); }

private:
    std::unique_ptr<TestServer> m_server;
};

// Sends the same commands again and again, as an application would, until it is destroyed.
class Traffic {
public:
    Traffic(const Endpoint& endpoint, const Batch& batch, Seconds pause = 0s);
    int64_t rounds() const { return m_rounds; }

private:
    std::atomic<int64_t> m_rounds = 0;
    Job m_job;
};

} // namespace kc::test

#define KC_VERIFY_MENTIONS(text, words) QVERIFY2(QString(text).contains(words), qPrintable(text))
#define KC_VERIFY_NEAR(actual, expected, tolerance)                                                                    \
    QVERIFY2(std::abs(static_cast<double>(actual) / static_cast<double>(expected) - 1) <= (tolerance),                 \
             qPrintable(QString("%1 is not near %2").arg(actual).arg(expected)))
