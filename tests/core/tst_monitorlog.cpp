#include "core/base/text.h"
#include "core/hot/monitorlog.h"
#include "core/triage/keyevidence.h"
#include "tests/support/fixtures.h"

#include <QStringEncoder>
#include <QTemporaryFile>

using namespace kc;
using namespace kc::test;

namespace {

// Single quotes in `call` stand for double ones.
QByteArray line(double second, QByteArray call, const QByteArray& source = "0 10.0.0.1:5")
{
    return QByteArray::number(1'700'000'000 + second, 'f', 6) + " [" + source + "] " + call.replace('\'', '"') + '\n';
}

// Ten seconds of 100 GETs and 50 HSETs a second.
QByteArray cleanLog(double start = 0)
{
    QByteArray log;
    for (int i = 0; i <= 1000; ++i) {
        log += line(start + i / 100.0, "'GET' 'a \\'b\\'\\xff'", i % 4 == 0 ? "0 [::1]:9" : "0 10.0.0.1:5");
        if (i % 2 == 0)
            log += line(start + i / 100.0, "'hset' 'h' 'f' 'line\\r\\nbreak'", "2 unix:/run/redis.sock");
    }
    return log;
}

WatchProgress read(const QByteArray& contents)
{
    QTemporaryFile file;
    if (!file.open() || file.write(contents) != contents.size() || !file.flush())
        throw std::runtime_error("cannot write a log");
    MonitorLog log(file.fileName());
    JobControl control;
    log.run(control);
    return log.progress();
}

QString summaryOf(const WatchProgress& progress)
{
    QStringList lines = progress.gaps + progress.notes;
    if (progress.error)
        lines << progress.error->message;
    for (const auto& [key, use] : evidenceOf(progress.timeline.rank(), *progress.uses))
        lines << QString("%1/%2 %3r %4w %5; %6")
                     .arg(key.database)
                     .arg(printable(key.name))
                     .arg(std::lround(use.reads))
                     .arg(std::lround(use.writes))
                     .arg(describeShares(use.commands), describeShares(use.clients));
    return lines.join(u'\n');
}

const QString Clean = "0/a \"b\"\\xff 100r 0w GET; 10.0.0.1 75%, ::1 25%\n2/h 0r 50w HSET; unix socket";

} // namespace

class MonitorLogTest : public QObject {
    Q_OBJECT
private slots:
    void aLogReadsTheSameHoweverItWasSaved_data()
    {
        QTest::addColumn<QByteArray>("log");
        const QByteArray windows = "OK\r\n" + cleanLog().replace('\n', "\r\n");
        QTest::newRow("clean") << cleanLog();
        QTest::newRow("leading OK") << "OK\n" + cleanLog();
        QTest::newRow("CRLF") << windows;
        QTest::newRow("CR") << cleanLog().replace('\n', '\r');
        QTest::newRow("mark and OK") << "\xef\xbb\xbf" + windows;
        QTest::newRow("mark") << "\xef\xbb\xbf" + cleanLog();
        QTest::newRow("UTF-16") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(QString(windows)));
        QTest::newRow("no last newline") << cleanLog().chopped(1);
        QTest::newRow("spaces") << cleanLog().replace('\n', " \n\n  ");
        QTest::newRow("from the socket") << "+OK\r\n+" + cleanLog().replace('\n', "\r\n+").chopped(1);
        QTest::newRow("two days, the later first") << cleanLog(86'400) + "OK\n" + cleanLog();
    }

    void aLogReadsTheSameHoweverItWasSaved()
    {
        QFETCH(QByteArray, log);
        QCOMPARE(summaryOf(read(log)), Clean);
    }

    void theLogsOfTwoNodesAddUp()
    {
        const HotRanking ranking = read(cleanLog() + cleanLog()).timeline.rank();
        QCOMPARE(ranking.seconds, 10.0);
        QCOMPARE(ranking.keys.at(0).reads, 200.2);
    }

    void unreadableLinesAreCountedAndTheFirstIsShown()
    {
        const QByteArray damage = "Error: Server closed \x1b\r\n" + line(1, "'GET' 'a' junk") + line(1, "'GET' '\\xZZ'")
            + "nan [0 a:1] \"GET\" \"a\"\n" + line(1, "'GET' 'a'", "x 1:1");
        QCOMPARE(summaryOf(read("OK\r\n\r\n" + damage + cleanLog() + line(10, "'GET' 'cut sho").chopped(1))),
                 "6 lines could not be read. The first is line 3: Error: Server closed \\x1b\n" + Clean);
    }

    void whatIsNotALogIsRefused()
    {
        KC_VERIFY_MENTIONS(summaryOf(read("OK\n")), "holds no calls");
        KC_VERIFY_MENTIONS(summaryOf(read(QByteArray("db,key\n").repeated(100'000))), "line 1: db,key");
        MonitorLog missing("/nonexistent/monitor.log");
        JobControl control;
        missing.run(control);
        KC_VERIFY_MENTIONS(summaryOf(missing.progress()), "No such file");
    }

    void wholeReadsAreToldFromPartialOnes()
    {
        const std::map<QByteArray, bool> calls{{"'LRANGE' 'k' '0' '-1'", true},
                                               {"'LRANGE' 'k' '0' '99'", false},
                                               {"'smembers' 'k'", true},
                                               {"'ZRANGEBYSCORE' 'k' '-inf' '+inf' 'WITHSCORES'", true},
                                               {"'ZRANGEBYSCORE' 'k' '-inf' '+inf' 'limit' '0' '9'", false},
                                               {"'XREVRANGE' 'k' '+' '-' 'COUNT' '1'", false},
                                               {"'HGET' 'k' 'f'", false}};
        for (const auto& [call, isWhole] : calls)
            QVERIFY2((read(line(0, call)).uses->find({0, "k"})->wholeReads == 1) == isWhole, call);
    }

    void anUnknownCommandIsNamedAndCountsOnlyInTheTotal()
    {
        const WatchProgress progress = read(line(0, "'GET' 'k'") + line(0, "'PING'") + line(0, "'X.Y' 'v'"));
        KC_VERIFY_MENTIONS(progress.notes.join(u' '), ": X.Y.");
        QCOMPARE(progress.timeline.rank().keys.size(), 1U);
        QCOMPARE(progress.timeline.rank().allCalls, 3.0);
    }

    void aLongLogKeepsItsRatesAndItsIdleTime()
    {
        QByteArray log;
        for (int second = 0; second <= 20'000; second += 4)
            log += line(second, "'INCR' 'steady'") + line(second, "\"GET\" \"" + QByteArray::number(second) + '"');
        const WatchProgress progress = read(log);
        QVERIFY(progress.timeline.ticks().size() <= HotTimeline::MaxTicks);
        const HotRanking ranking = progress.timeline.rank();
        QCOMPARE(ranking.seconds, 20'000.0);
        QCOMPARE(ranking.keys.at(0).writes, 5001 / 20'000.0);
        QCOMPARE(progress.uses->find({0, "steady"})->writes, 5001.0);
    }

    void manyFieldsAndClientsAreBoundedAndTheCommonOnesStay()
    {
        QByteArray log;
        for (int i = 0; i < 60'000; ++i) {
            const QByteArray name = i % 2 == 0 ? "common" : QByteArray::number(i);
            log += line(i / 1000.0, "\"HGET\" \"h\" \"" + name + '"', "0 " + name + ":1");
        }
        const WatchProgress progress = read(log);
        const KeyEvidence use = evidenceOf(progress.timeline.rank(), *progress.uses).at({0, "h"});
        QVERIFY(use.fieldUses.size() <= 256 && use.clients.size() <= 256);
        QCOMPARE(use.fieldUses.at(0).fields, std::vector<std::string>{"common"});
        KC_VERIFY_NEAR(use.fieldUses[0].calls, 500, 0.01);
        KC_VERIFY_NEAR(use.clients.at("common"), 500, 0.01);
        KC_VERIFY_MENTIONS(describeClients(use), "common 50%");
    }

    void randomDamageCostsOnlyItsOwnLines()
    {
        std::mt19937 random(5);
        QByteArray log;
        for (int i = 0; i < 3000; ++i) {
            QByteArray damaged = line(i / 100.0, "'HSETEX' 'other' 'FIELDS' '1' 'f' 'v'").chopped(1);
            const auto at = static_cast<qsizetype>(18 + random() % 50); // past the time, which would stretch the log
            log += damaged.replace(at, static_cast<qsizetype>(random() % 9),
                                   QByteArray::fromStdString(randomBytes(random)))
                + '\n' + line(i / 100.0, "'GET' 'clean'");
        }
        const WatchProgress progress = read(log);
        QCOMPARE(progress.uses->find({0, "clean"})->reads, 3000.0);
        QVERIFY(evidenceOf(progress.timeline.rank(), *progress.uses).contains({0, "other"}));
    }
};

QTEST_GUILESS_MAIN(MonitorLogTest)
#include "tst_monitorlog.moc"
