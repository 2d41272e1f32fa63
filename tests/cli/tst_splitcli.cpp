#include "core/plan/layout.h"
#include "core/store/preferences.h"
#include "tests/cli/runcli.h"
#include "tests/support/daemons.h"
#include "tests/support/relay.h"
#include "tests/support/testcluster.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <csignal>

using namespace kc;
using namespace kc::test;

namespace {

CliRun split(const QStringList& arguments)
{
    return runCli(QStringList("split") + arguments);
}

CliRun mustSplit(const QStringList& arguments)
{
    CliRun run = split(arguments);
    if (run.status != 0)
        throw std::runtime_error((arguments.join(u' ') + ": " + run.messages).toStdString());
    return run;
}

QString plan(const QString& url, const QString& key, const QStringList& options)
{
    return mustSplit(QStringList{"plan", url, key, "--deadline", "20ms"} + options).output.trimmed();
}

void runSteps(const QString& job, const QStringList& steps)
{
    for (const QString& step : steps)
        mustSplit(QStringList{step, job, "--yes"}
                  + (step == "retire" ? QStringList{"--quiet-spell", "0"} : QStringList()));
}

QJsonValue exported(const QString& job)
{
    return QJsonDocument::fromJson(mustSplit({"export", job}).output).object();
}

int64_t writesTo(TestServer& server)
{
    return server.info().number("rdb_changes_since_last_save").value_or(-1);
}

} // namespace

#define KC_VERIFY_ENDS(run, expectedStatus, words)                                                                     \
    do {                                                                                                               \
        const CliRun& ended = run;                                                                                     \
        QVERIFY2(ended.status == (expectedStatus), qPrintable(QString::number(ended.status) + ": " + ended.messages)); \
        KC_VERIFY_MENTIONS(ended.messages, words);                                                                     \
    } while (false)

class SplitCliTest : public QObject {
    Q_OBJECT

    std::optional<TestServer> m_server;
    QString m_url;

    QString planBuckets() { return plan(m_url, "big", {"--buckets", "4"}); }

private slots:
    void init()
    {
        QDir(dataDirectory()).removeRecursively();
        m_url = m_server.emplace().url();
        m_server->lua(R"(for i = 1, 2000 do
                redis.call('HSET', 'big', 'f' .. i, i)
                redis.call('ZADD', 'times', 1700000000 + i * 100, 'm' .. i)
                redis.call('RPUSH', 'queue', 'at=' .. 1700000000 + i * 100)
                redis.call('HSET', 'user:' .. i % 5, 'f' .. i, i)
            end
            redis.call('SET', 'user:name', 'not a hash')
            redis.call('SET', 'text', string.rep('x', 5000))
            redis.call('SET', 'json', '{"a":1,"b":[2]}')
            redis.call('XADD', 'events', '*', 'a', 1))");
    }

    void aJobRunsToItsEnd()
    {
        const int64_t writes = writesTo(*m_server);
        const CliRun planned = split({"plan", m_url, "big", "--buckets", "4", "--deadline", "20ms"});
        KC_VERIFY_ENDS(planned, 0, "big:3");
        QVERIFY2(QRegularExpression("^[0-9a-f]+\n\\z").match(planned.output).hasMatch(), planned.output);
        QCOMPARE(writesTo(*m_server), writes);

        const QString job = planned.output.trimmed();
        KC_VERIFY_MENTIONS(planned.messages, "Next: keycleave-cli split copy " + job);
        KC_VERIFY_ENDS(split({"copy", job.left(5), "--yes"}), 0, "split verify " + job);
        KC_VERIFY_ENDS(split({"verify", job}), 0, "split switch " + job);
        KC_VERIFY_ENDS(split({"forget", job}), 1, "under way");
        runSteps(job, {"switch", "retire", "purge"});
        QCOMPARE(m_server->number({"EXISTS", "big"}), 0);
        QCOMPARE(m_server->number(
                     {"EVAL", "local n = 0 for i = 0, 3 do n = n + redis.call('HLEN', 'big:' .. i) end return n", "0"}),
                 2000);
        KC_VERIFY_MENTIONS(mustSplit({"list"}).output, job + "  purged");
        mustSplit({"forget", job});
        KC_VERIFY_ENDS(split({"status", job}), 1, "no job");
    }

    void jobUnderWayIsForgottenOnlyByForce()
    {
        const QString job = planBuckets();
        runSteps(job, {"copy"});
        KC_VERIFY_ENDS(split({"forget", job}), 1, "under way");
        mustSplit({"forget", job, "--force"});
        KC_VERIFY_ENDS(split({"status", job}), 1, "no job");
        QCOMPARE(m_server->number({"EXISTS", "big", "big:0"}), 2);
    }

    void everyStrategyHasItsOption_data()
    {
        QTest::addColumn<QString>("key");
        QTest::addColumn<QStringList>("options");
        QTest::addColumn<QString>("part");
        QTest::newRow("named buckets") << "big" << QStringList{"--buckets", "2",      "--bucket-hash",
                                                               "java",      "--name", "b<part>/<key>"}
                                       << "b1/big";
        QTest::newRow("groups") << "big" << QStringList{"--group", "ones@7d=f1*", "--group", "twos=f2*, f3"}
                                << "big:twos";
        QTest::newRow("family") << "user:*" << QStringList{"--family", "--buckets", "2", "--name", "u:{<id>}:<part>"}
                                << "u:{4}:1";
        QTest::newRow("ranges") << "times" << QStringList{"--score-bounds", "1700050000, 1.7001e9"} << "times:2";
        QTest::newRow("months") << "times"
                                << QStringList{"--period", "month", "--time-unit", "s", "--utc-offset=-05:00"}
                                << "times:2023-11";
        QTest::newRow("a list's days") << "queue" << QStringList{"--period", "day", "--time-after", "at="}
                                       << "queue:2023-11-15";
        QTest::newRow("pages") << "queue" << QStringList{"--page-size", "1,000"} << "queue:1";
        QTest::newRow("chunks") << "text" << QStringList{"--chunk-bytes", "1 KiB"} << "text:4";
        QTest::newRow("JSON as a hash") << "json" << QStringList{"--json-hash"} << "json:fields";
        QTest::newRow("JSON as keys") << "json" << QStringList{"--json-keys"} << "json:b";
        QTest::newRow("the recommendation") << "big" << QStringList() << "big:0";
    }

    void everyStrategyHasItsOption()
    {
        QFETCH(QString, key);
        QFETCH(QStringList, options);
        QFETCH(QString, part);
        const int64_t keys = m_server->number({"DBSIZE"});
        const QString job = plan(m_url, key, options);
        const CliRun copy = mustSplit({"copy", job, "--yes"});
        if (options.contains("--family"))
            KC_VERIFY_MENTIONS(copy.messages, "Keys: 5 done, 1 skipped, 0 failed.");
        QCOMPARE(m_server->number({"EXISTS", part.toStdString()}), 1);
        runSteps(job, {"rollback"});
        QCOMPARE(m_server->number({"DBSIZE"}), keys);
    }

    void aBadPlanIsRefusedBeforeAnyWrite_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("cause");
        const auto row = [](const QString& line, int status, const QString& cause) {
            QTest::newRow(qPrintable(line)) << line.split(u' ') << status << cause;
        };
        row("big --buckets 0", 2, "must be from 1");
        row("big --buckets -3", 2, "--buckets");
        row("big --buckets many", 2, "--buckets");
        row("big --buckets 4 --name <key>:part", 2, "collide");
        row("big --buckets 4 --name <key>", 2, "names the source");
        row("big --group i=f1* --group x=f2* --name b<part>g", 2, "source");
        row("big --group a=f1* --group b=*1", 2, "overlap");
        row("big --buckets 4 --page-size 10", 2, "excludes");
        row("big --page-size 10", 2, "does not fit a hash");
        row("big --bucket-hash java", 2, "requires --buckets");
        row("big --deadline soon", 2, "not a length of time");
        row("big --latency-limit 250", 2, "250ms or 250s");
        row("big --off-peak night", 2, "01:00-05:30");
        row("queue --page-size 10 --dual-writes", 2, "quiet mode");
        row("text --json-hash", 1, "JSON");
        row("absent --buckets 4", 1, "absent");
        row("events", 1, "stream cannot be split");
        row("big --buckets 4 --name user:<part>", 1, "user:0");
        row("big --buckets 4 --memory-limit 100k", 1, "--may-evict");
    }

    void aBadPlanIsRefusedBeforeAnyWrite()
    {
        QFETCH(QStringList, arguments);
        QFETCH(int, status);
        QFETCH(QString, cause);
        const int64_t writes = writesTo(*m_server);
        const CliRun run = split(QStringList{"plan", m_url} + arguments);
        KC_VERIFY_ENDS(run, status, cause);
        QCOMPARE(run.output, "");
        QCOMPARE(writesTo(*m_server), writes);
        QCOMPARE(mustSplit({"list"}).output.count('\n'), 1);
    }

    void aReplicaIsRefused()
    {
        const QString job = planBuckets();
        m_server->call({"CONFIG", "SET", "repl-diskless-sync-delay", "0"});
        TestServer replica({"--replicaof", "127.0.0.1", QString::number(m_server->endpoint().port)});
        replica.awaitCopyOf(*m_server);
        const int64_t writes = writesTo(*m_server);
        KC_VERIFY_ENDS(split({"plan", replica.url(), "big", "--buckets", "4", "--retry-seconds", "0"}), 1, "replica");
        KC_VERIFY_ENDS(split({"copy", job, "--yes", "--connection", replica.url(), "--retry-seconds", "0"}), 1,
                       "replica");
        QCOMPARE(writesTo(*m_server), writes);
    }

    void aReadOnlyConnectionOnlyLooks()
    {
        QCOMPARE(runCli({"connections", "add", "prod", m_url}).status, 0);
        KC_VERIFY_ENDS(split({"plan", "prod", "big", "--buckets", "4"}), 1, "read-only");
        const CliRun dryRun = split({"plan", "prod", "big", "--buckets", "4", "--dry-run"});
        KC_VERIFY_ENDS(dryRun, 0, "big:3");
        QCOMPARE(dryRun.output, "");

        const QString job = planBuckets();
        runSteps(job, {"copy"});
        const int64_t writes = writesTo(*m_server);
        KC_VERIFY_ENDS(split({"switch", job, "--yes", "--connection", "prod"}), 1, "read-only");
        mustSplit({"verify", job, "--connection", "prod"});
        mustSplit({"status", job, "--connection", "prod"});
        QCOMPARE(writesTo(*m_server), writes);
    }

    void aStepIsRefusedBeforeAnyWrite()
    {
        const QString job = planBuckets();
        const int64_t writes = writesTo(*m_server);
        KC_VERIFY_ENDS(split({"copy", job}), 1, "--yes");
        for (const char* step : {"verify", "switch", "retire", "purge"})
            KC_VERIFY_ENDS(split({step, job, "--yes"}), 1, "Run copy first");

        const TestServer other;
        QCOMPARE(split({"copy", job, "--yes", "--connection", other.url()}).status, 1);

        const int64_t used = m_server->info().number("used_memory").value_or(0);
        m_server->call({"CONFIG", "SET", "maxmemory", std::to_string(used + 20'000)});
        KC_VERIFY_ENDS(split({"copy", job, "--yes"}), 1, "memory");
        QCOMPARE(writesTo(*m_server), writes);
    }

    void aJournalThatCannotBeWrittenStopsAll()
    {
        const QString job = planBuckets();
        const int64_t writes = writesTo(*m_server);
        for (const QStringList& arguments : {QStringList{"copy", job, "--yes"}, {"plan", m_url, "times"}}) {
            QProcess process; // unlike permissions, this limit binds root too
            process.start("sh", QStringList{"-c", "ulimit -f 1; exec \"$@\"", "sh", CliProgram, "split"} + arguments);
            KC_VERIFY_ENDS(finish(process), 1, "cannot be written");
        }
        QCOMPARE(writesTo(*m_server), writes);
    }

    void verifyShowsDifferencesAndFails()
    {
        const QString job = planBuckets();
        runSteps(job, {"copy"});
        m_server->call({"HSET", "big", "f7", "changed"});
        const CliRun run = split({"verify", job, "--json", "-"});
        KC_VERIFY_ENDS(run, 1, "f7: source");
        const QJsonDocument report = QJsonDocument::fromJson(run.output);
        QCOMPARE(report["comparison"]["differences"], 1);
        KC_VERIFY_MENTIONS(report["comparison"]["examples"][0]["in_source"].toString(), "changed");
    }

    void statusShowsHistoryAndActivity()
    {
        const QString job = planBuckets();
        runSteps(job, {"copy", "switch"});
        const Traffic oldWriter(m_server->endpoint(), Batch().addUnmarked({"HINCRBY", "big", "f1", "1"}), 10ms);
        const QJsonDocument report = QJsonDocument::fromJson(mustSplit({"status", job, "--json", "-"}).output);
        QCOMPARE(report["marker"], "done");
        QCOMPARE(report["next_step"], "retire");
        QCOMPARE(report["source"]["written"], true);
        QCOMPARE(report["job"]["history"][0]["step"], "plan");

        // Without the server, the journal's part is still shown.
        const CliRun offline = split(
            {"status", job, "--connection", QString("redis://127.0.0.1:%1").arg(freePort()), "--retry-seconds", "0"});
        QCOMPARE(offline.status, 1);
        KC_VERIFY_MENTIONS(offline.output, "Phase: Switched");
        KC_VERIFY_MENTIONS(offline.output, QRegularExpression("switch +done"));
    }

    void aTerminalIsAskedFirst()
    {
        const QString job = planBuckets();
        QCOMPARE(converse({"split", "copy", job}, {{"Go on?", "n"}}).status, 1);
        QCOMPARE(m_server->number({"EXISTS", "big:0"}), 0);
        QCOMPARE(converse({"split", "copy", job}, {{"Go on?", "y"}}).status, 0);
        QCOMPARE(m_server->number({"EXISTS", "big:0"}), 1);
    }

    void yesAnswersNoQuestion()
    {
        for (const bool atTerminal : {false, true}) {
            const QString job = plan(m_url, "big", {"--group", "all=*"});
            runSteps(job, {"copy", "switch"});
            m_server->call({"HINCRBY", "big", "f1", "100"});
            m_server->call({"HINCRBY", "big:all", "f1", "10"});
            KC_VERIFY_ENDS(split({"rollback", job, "--yes"}), 1, "--keep source or --keep parts");
            const CliRun run = atTerminal
                ? converse({"split", "rollback", job, "--yes"}, {{"Type source or parts", "parts"}})
                : split({"rollback", job, "--yes", "--keep", "source"});
            QVERIFY2(run.status == 0, qPrintable(run.output + run.messages));
            QCOMPARE(m_server->number({"HINCRBY", "big", "f1", "0"}), atTerminal ? 111 : 101);
        }
    }

    void eachQuestionNamesTheOptionThatAnswersIt()
    {
        const QString job = planBuckets();
        runSteps(job, {"copy", "switch"});
        m_server->call({"UNLINK", markerKey({.source = "big"}), "big:2"});
        m_server->call({"CONFIG", "SET", "maxmemory-policy", "allkeys-lfu"});
        QStringList arguments{"retire", job, "--yes", "--quiet-spell", "1"};
        for (const QString answer : {"--restore-marker", "--vanished restore", "--application-has-moved"}) {
            KC_VERIFY_ENDS(split(arguments), 1, "again with " + answer);
            arguments << answer.split(u' ');
        }
        mustSplit(arguments);
        QCOMPARE(m_server->number({"EXISTS", "big"}), 0);
        QCOMPARE(m_server->number({"HLEN", "big:2"}), 500);
    }

    void anAlarmPausesAtATerminal()
    {
        const QString job = planBuckets();
        const Relay slow(m_server->endpoint().port, 10ms);
        const QStringList copy{
            "split", "copy", job, "--yes", "--latency-limit", "1ms", "--connection", slow.endpoint().url()};
        KC_VERIFY_ENDS(runCli(copy), 1, "limit");
        const CliRun declined = converse(copy + QStringList{"--pause-on-alarm"}, {{"Go on?", "n"}});
        QCOMPARE(declined.status, 1);
        KC_VERIFY_MENTIONS(declined.output, "Paused.");
        KC_VERIFY_MENTIONS(declined.output, "To go back: keycleave-cli split rollback " + job);
    }

    void aPasswordInTheUrlIsNotKept()
    {
        m_server->addUser("me", ">hunter2 ~* +@all");
        const QString url = "redis://me:hunter2@" + m_server->endpoint().address();
        const CliRun planned = split({"plan", url, "big", "--buckets", "4", "--deadline", "20ms"});
        KC_VERIFY_ENDS(planned, 0, "does not keep the password");
        const QString job = planned.output.trimmed();
        KC_VERIFY_ENDS(split({"copy", job, "--yes"}), 1, "REDISCLI_AUTH");
        QCOMPARE(converse({"split", "copy", job, "--yes"}, {{"Password for", "hunter2"}}).status, 0);
        const QTemporaryDir folder;
        mustSplit({"verify", job, "--password-file", writeFile(folder.filePath("password"), "hunter2")});
        mustSplit({"verify", job, "--connection", url});
        QVERIFY(!planned.messages.contains("hunter2") && !isStoredAnywhere("hunter2"));
    }

    void ctrlCStopsAStepThatThenResumes()
    {
        const QTime soon = QTime::currentTime().addSecs(7200);
        const QString window = soon.toString("HH:mm-") + soon.addSecs(600).toString("HH:mm");
        const QString job = plan(m_url, "big", {"--buckets", "4", "--off-peak", window, "--error-limit", "3"});
        QProcess process;
        startCli(process, {"split", "copy", job, "--yes"});
        QByteArray messages;
        waitUntil([&] { return (messages += process.readAllStandardError()).contains("off-peak"); }, "the reason");
        KC_VERIFY_MENTIONS(mustSplit({"list"}).output, "running");
        kill(static_cast<pid_t>(process.processId()), SIGINT);
        KC_VERIFY_ENDS(finish(process), 1, "To resume: keycleave-cli split copy " + job);

        mustSplit({"copy", job, "--yes", "--off-peak", "none"});
        QCOMPARE(exported(job)["limits"]["off_peak"], QJsonValue());
        QCOMPARE(exported(job)["limits"]["error_limit"], 3);
    }

    void aColleagueRollsBackAnExportedJob()
    {
        const QString job = planBuckets();
        runSteps(job, {"copy", "switch", "retire"});
        const QTemporaryDir folder;
        const QString file = folder.filePath("job.json");
        mustSplit({"export", job, file});
        QDir(dataDirectory()).removeRecursively();

        KC_VERIFY_ENDS(split({"import", writeFile(folder.filePath("cut.json"), readFile(file).left(200))}), 1,
                       "not JSON");
        QCOMPARE(mustSplit({"import", file}).output.trimmed(), job);
        mustSplit({"rollback", job, "--yes", "--connection", m_server->socket().url()});
        QCOMPARE(m_server->number({"HLEN", "big"}), 2000);
        QCOMPARE(m_server->number({"EXISTS", "big:0"}), 0);
    }

    void codeIsWrittenWithoutReplacingEdits()
    {
        const QString job = planBuckets();
        const QTemporaryDir folder;
        const QStringList arguments{"code", job, "--language", "Python", "--out", folder.filePath("src")};
        const QString first = mustSplit(arguments).output.split('\n').first();
        const QByteArray followsMarker = readFile(first);
        KC_VERIFY_MENTIONS(followsMarker, "big");
        KC_VERIFY_ENDS(split(arguments + QStringList{"--final"}), 1, "--force");
        QCOMPARE(readFile(first), followsMarker);
        mustSplit(arguments + QStringList{"--final", "--force"});
        QVERIFY(readFile(first) != followsMarker);
    }

    void dualWritesOnAClusterNeedOneSlot()
    {
        TestCluster cluster(LocalServer::findProgram(), false);
        TestServer& owner = cluster.primary(TestCluster::firstShardOf("big"));
        owner.call({"HSET", "big", "a", "1", "b", "2", "c", "3", "d", "4"});
        const QString url = cluster.primary(0).url();
        const CliRun spread = split({"plan", url, "big", "--buckets", "2", "--dual-writes"});
        QVERIFY(spread.status > 0);
        KC_VERIFY_MENTIONS(spread.messages, "{<key>}:<part>");
        runSteps(plan(url, "big", {"--buckets", "2", "--dual-writes", "--one-slot"}), {"copy"});
        QCOMPARE(owner.number({"CLUSTER", "COUNTKEYSINSLOT", std::to_string(slotOf("big"))}), 4);
        QCOMPARE(owner.call({"HGET", markerKey({.source = "big"}), "state"}).front().text(), "dual");
    }
};

QTEST_GUILESS_MAIN(SplitCliTest)
#include "tst_splitcli.moc"
