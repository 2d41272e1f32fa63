#include "core/redis/pacer.h"
#include "core/topology/discovery.h"
#include "tests/support/fakeserver.h"
#include "tests/support/fixtures.h"

#include <csignal>

using namespace kc;
using namespace kc::test;

namespace {

QString failureOf(const Endpoint& endpoint)
{
    JobControl control;
    const Result<Deployment> state = discover(endpoint, control);
    return state ? QString() : state.error().message;
}

} // namespace

class ProtocolTest : public QObject {
    Q_OBJECT
private slots:
    void urls_data()
    {
        QTest::addColumn<QString>("url");
        QTest::addColumn<QString>("expected"); // address, user, password, database
        QTest::newRow("plain") << "redis://cache"
                               << "cache:6379|||all";
        QTest::newRow("everything") << "redis://me:pw@10.0.0.1:7000/3"
                                    << "10.0.0.1:7000|me|pw|3";
        QTest::newRow("as pasted") << "\uFEFF REDIS://Cache:7000/ \r\n"
                                   << "cache:7000|||all";
        QTest::newRow("no scheme") << "cache_1:7000"
                                   << "cache_1:7000|||all";
        QTest::newRow("password alone") << "redis://pw@cache/0"
                                        << "cache:6379||pw|0";
        QTest::newRow("raw password") << "redis://:p@s/s#?:%@cache"
                                      << "cache:6379||p@s/s#?:%|all";
        QTest::newRow("escaped password") << "redis://:p%40s@cache"
                                          << "cache:6379||p@s|all";
        QTest::newRow("IPv6") << "redis://[::1]:7000"
                              << "[::1]:7000|||all";
        QTest::newRow("bare IPv6") << "::1"
                                   << "[::1]:6379|||all";
        QTest::newRow("socket") << "unix:///run/a@b.sock?db=2"
                                << "/run/a@b.sock|||2";
        QTest::newRow("socket with login") << "unix://me:pw@/run/r.sock"
                                           << "/run/r.sock|me|pw|all";
    }

    void urls()
    {
        QFETCH(const QString, url);
        const Endpoint endpoint = must(parseUrl(url));
        QTEST(QStringList({endpoint.address(), fromUtf8(endpoint.user), fromUtf8(endpoint.password),
                           endpoint.database ? QString::number(*endpoint.database) : "all"})
                  .join(u'|'),
              "expected");
    }

    void malformedUrlsNameTheCauseAndNoSecret()
    {
        const std::pair<const char*, const char*> cases[] = {{"http://:hunter2@h", "scheme"},
                                                             {"redis://:hunter2@", "no host"},
                                                             {"redis://:hunter2", "port"},
                                                             {"redis://:hunter2@h:70000", "port"},
                                                             {"redis://:hunter2@h/x", "database"},
                                                             {"redis://a b", "host name"},
                                                             {"redis://h?password=hunter2", "db=NUMBER"},
                                                             {"unix://relative", "must start"},
                                                             {"", "no host"}};
        for (const auto& [url, cause] : cases) {
            const Result<Endpoint> endpoint = parseUrl(url);
            QVERIFY2(!endpoint, url);
            KC_VERIFY_MENTIONS(endpoint.error().message, cause);
            QVERIFY(!endpoint.error().message.contains("hunter2"));
        }
        QCOMPARE(withoutCredentials("not expected: redis://me:hun ter@2@h"), "not expected: redis://***@h");
    }

    void repliesSurviveAnyChunking()
    {
        std::mt19937 random(2);
        for (int round = 0; round < 500; ++round) {
            const std::string a = randomBytes(random);
            const std::string b = randomBytes(random, 400);
            const std::string wire = "*3\r\n" + std::string(Batch({"X", a, b}).wire()) + "$-1\r\n:-7\r\n-ERR no\r\n";
            ReplyReader reader;
            std::optional<Replies> replies;
            for (size_t at = 0; at < wire.size();) {
                QVERIFY(!replies);
                const size_t size = 1 + random() % 20;
                reader.feed(std::string_view(wire).substr(at, size));
                replies = must(reader.take(2));
                at += size;
            }
            QVERIFY(replies);
            QVERIFY(replies->front()[0][1].text() == a && replies->front()[0][2].text() == b);
            QVERIFY(replies->front()[1].isNil() && replies->front()[9][9].isNil());
            QCOMPARE(replies->front()[2].integer(), -7);
            QVERIFY((*replies)[1].errorCode() == "ERR");
        }
    }

    void theShareFallsAsClientsNeedTheServer()
    {
        QCOMPARE(Pacer::shareFor(0, Pacer::Work::Commands), 1.0);
        for (int percent = 1; percent <= 100; ++percent)
            QVERIFY(Pacer::shareFor(percent / 100.0, Pacer::Work::Commands)
                    <= Pacer::shareFor((percent - 1) / 100.0, Pacer::Work::Commands));
        QVERIFY(Pacer::shareFor(1, Pacer::Work::Commands) <= 0.05);
        QVERIFY(Pacer::shareFor(1, Pacer::Work::Monitoring) <= 0.04);
    }

    void nothingListens()
    {
        KC_VERIFY_MENTIONS(failureOf({.host = "127.0.0.1", .port = freePort()}), "refused the connection");
        const QTemporaryDir folder;
        KC_VERIFY_MENTIONS(failureOf({.socketPath = folder.filePath("none.sock")}), "Nothing is listening");
    }

    void passwords()
    {
        const TestServer locked({"--requirepass", "right"});
        Endpoint endpoint = locked.endpoint();
        KC_VERIFY_MENTIONS(failureOf(endpoint), "needs a password");
        endpoint.password = "hunter2";
        KC_VERIFY_MENTIONS(failureOf(endpoint), "Wrong password");
        endpoint.password = "right";
        QCOMPARE(failureOf(endpoint), "");

        const TestServer open;
        KC_VERIFY_MENTIONS(failureOf({.host = "127.0.0.1", .port = open.endpoint().port, .password = "x"}),
                           "has no password");

        // The server's own error repeats the arguments.
        const TestServer renamed({"--rename-command", "AUTH", ""});
        const QString message =
            failureOf({.host = "127.0.0.1", .port = renamed.endpoint().port, .password = "hunter2"});
        KC_VERIFY_MENTIONS(message, "does not offer AUTH");
        QVERIFY(!message.contains("hunter2"));
    }

    void somethingThatIsNotRedis()
    {
        const FakeServer web([](const auto&) { return "HTTP/1.1 400 Bad Request\r\n\r\n"; });
        KC_VERIFY_MENTIONS(failureOf(web.endpoint()), "does not speak the Redis protocol");
        const FakeServer mail([](const auto&) { return "+OK POP3 ready\r\n"; });
        KC_VERIFY_MENTIONS(failureOf(mail.endpoint()), "does not speak the Redis protocol");
    }

    void endlessReplies()
    {
        const auto starting = [](const char* start) {
            return
                [start](const std::vector<std::string>& command) { return command[0] == "PING" ? "+PONG\r\n" : start; };
        };
        const std::string filler(65536, 'x');
        KC_VERIFY_MENTIONS(failureOf(FakeServer(starting("+"), filler).endpoint()), "a line that does not end");
        KC_VERIFY_MENTIONS(failureOf(FakeServer(starting("$9000000000\r\n"), filler).endpoint()), "more than 64");
        KC_VERIFY_MENTIONS(
            failureOf(FakeServer(starting("*2000000000\r\n"), "$65536\r\n" + filler + "\r\n").endpoint()),
            "more than 64");
    }

    void aServerThatIsLoading()
    {
        const QTemporaryDir folder;
        {
            TestServer first({"--dir", folder.path()});
            fillMixed(first, 5000);
            first.call({"SAVE"});
        }
        const TestServer loading(
            {"--dir", folder.path(), "--key-load-delay", "5000", "--loading-process-events-interval-bytes", "1024"});
        KC_VERIFY_MENTIONS(failureOf(loading.endpoint()), "still loading");
    }

    void aSilentServerTimesOutAndCanBeStopped()
    {
        TestServer frozen;
        frozen.signal(SIGSTOP);
        Job job([&](JobControl& control) {
            QCOMPARE(discover(frozen.endpoint(), control).error().kind, Error::Kind::Stopped);
        });
        QVERIFY(!job.waitFor(100ms));
        job.control().stop();
        QVERIFY(job.waitFor(2s));
        KC_VERIFY_MENTIONS(failureOf(frozen.endpoint()), "did not answer");
    }

    void aCursorIsSentBackUnchanged()
    {
        const FakeServer server([](const std::vector<std::string>& command) -> std::string {
            if (command[0] == "SCAN" && command[1] == "0")
                return "*2\r\n$19\r\n9286422431637963776\r\n*1\r\n$1\r\na\r\n";
            if (command[0] == "SCAN" && command[1] == "9286422431637963776")
                return "*2\r\n$1\r\n0\r\n*2\r\n$1\r\na\r\n$1\r\nb\r\n";

            if (command[0] == "MEMORY")
                return ":50\r\n";
            return command[0] == "PING" ? "+PONG\r\n" : "-ERR unknown command\r\n";
        });
        const ScanResult result = runScan(server.endpoint(), {.plan = ScanPlan::BigOnly});
        QCOMPARE(result.error(), "");
        QCOMPARE(result.rows, 2U);
    }
};

QTEST_GUILESS_MAIN(ProtocolTest)
#include "tst_protocol.moc"
