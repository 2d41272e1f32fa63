#include "core/keys/totals.h"
#include "tests/support/fixtures.h"

#include <csignal>

using namespace kc;
using namespace kc::test;

class ScanTest : public ServerSuite {
    Q_OBJECT
private slots:
    void everyKeyAgreesWithTheServer()
    {
        fillMixed(server(), 12'000);
        for (const std::string& name : awkwardNames())
            server().call({"SET", name, "v"});
        server().call({"XADD", "stream", "*", "a", "b"});
        const bool lengthsAreFree = server().offers({"CLIENT", "NO-TOUCH", "OFF"});
        for (const ScanPlan plan : {ScanPlan::SizesFirst, ScanPlan::OnePass}) {
            const ScanResult result = runScan(server().endpoint(), {.plan = plan});
            QVERIFY2(result.progress.isComplete(), qPrintable(result.error()));
            QCOMPARE(static_cast<int64_t>(result.rows), server().number({"DBSIZE"}));
            QCOMPARE(result.keys.size(), result.rows);
            for (int skip = 0; const auto& [key, facts] : result.keys) {
                if (key.name.size() > 6 && key.name.contains(':') && ++skip % 10 != 0)
                    continue;
                QCOMPARE(facts.bytes, server().exactSize(key.name));
                QCOMPARE(facts.accuracy, Accuracy::Exact);
                QVERIFY(typeName(facts.type) == server().call({"TYPE", key.name}).front().text());
                QVERIFY(std::abs(facts.ttlMs - server().number({"PTTL", key.name})) < (facts.ttlMs > 0 ? 60'000 : 1));
            }
            QCOMPARE(result["feed:7"].length, lengthsAreFree ? 3 : NotKnown);
        }
    }

    void databasesAndPatterns()
    {
        fillMixed(server(), 15'000);
        server().call({"SELECT", "9"});
        server().call({"SET", "feed:7", "other"});
        const ScanResult all = runScan(server().endpoint());
        QCOMPARE(all.rows, 15'001U);
        QCOMPARE(all.keys.at({9, "feed:7"}).type, KeyType::String);
        QCOMPARE(all.keys.at({9, "feed:7"}).ttlMs, NoExpiry);
        QCOMPARE(all["feed:7"].type, KeyType::List);
        QCOMPARE(runScan(server().endpoint(), {.match = "feed:*"}).rows, 1501U);

        Endpoint one = server().endpoint();
        one.database = 9;
        QCOMPARE(runScan(one).rows, 1U);
        one.database = 3;
        QVERIFY(runScan(one).progress.isComplete());
        one.database = 99;
        KC_VERIFY_MENTIONS(runScan(one).error(), "database 99");
    }

    void noBigKeyHides()
    {
        fillMixed(server(), 2000);
        addHashWithHiddenWeight(server(), "hidden:hash");
        server().lua(R"(
            for i = 1, 9000 do
                redis.call('zadd', 'hidden:zset', i, i < 8990 and i or string.rep('x', 200000) .. i)
                redis.call('rpush', 'hidden:list', i == 8000 and string.rep('x', 3000000) or 'abcdefgh')
                redis.call('xadd', 'hidden:stream', '*', 'f', i == 5000 and string.rep('x', 3000000) or 'v')
                redis.call('sadd', 'hidden:set', i == 1 and string.rep('x', 3000000) or 'm' .. i)
                redis.call('sadd', 'small:set', 'm' .. i)
            end
            for i = 1, 10001 do redis.call('rpush', 'long:list', 1) end
            for i = 1, 5001 do redis.call('hset', 'long:hash', i, 1) end)");
        const ScanResult result = runScan(server().endpoint(), {.plan = ScanPlan::BigOnly});
        for (const auto& [key, facts] : result.keys) {
            const bool isBig = key.name.starts_with("hidden:") || key.name.starts_with("long:");
            QVERIFY2((Thresholds().severity(facts) == Severity::Big) == isBig, key.name.c_str());
            if (isBig) {
                QCOMPARE(facts.accuracy, Accuracy::Exact);
                QCOMPARE(facts.bytes, server().exactSize(key.name));
                QVERIFY(facts.length > 300);
            }
        }
        QCOMPARE(result.rows, 2008U);
    }

    void aCompressedListIsFoundByItsLength()
    {
        restartWith({"--list-compress-depth", "1"});
        server().lua("for i = 1, 16400 do redis.call('rpush', 'ones', 1) end redis.call('ltrim', 'ones', 4050, -1)");
        QCOMPARE(runScan(server().endpoint(), {.plan = ScanPlan::BigOnly})["ones"].length, 12'350);
    }

    void aVerdictNeverRestsOnASample()
    {
        server().lua(
            "for i = 1, 40000 do redis.call('zadd', 'z', i, i < 40000 and i or string.rep('x', 30000000)) end");
        const Thresholds lenient{.bytes = {20 * MiB, GiB}, .elements = {1'000'000, 9'000'000}};
        const KeyFacts key = runScan(server().endpoint(), {.plan = ScanPlan::BigOnly, .thresholds = lenient})["z"];
        QCOMPARE(lenient.severity(key), Severity::Big);
        QVERIFY(key.accuracy >= Accuracy::Modelled);
        KC_VERIFY_NEAR(key.bytes, server().exactSize("z"), 0.15);
    }

    void aSizeIsCalledExactOnlyIfItIs()
    {
        server().lua("for i = 1, 40000 do redis.call('hset', 'h', i, string.rep('v', i % 97)) end");
        const KeyFacts key = runScan(server().endpoint())["h"];
        QCOMPARE(key.length, 40'000);
        QCOMPARE(key.accuracy == Accuracy::Exact,
                 server().number({"MEMORY", "USAGE", "h", "SAMPLES", "1"}) == server().exactSize("h"));
        KC_VERIFY_NEAR(key.bytes, server().exactSize("h"), 0.05);
    }

    void aBigHashRanksFirstAmongManySmallKeys()
    {
        fillMixed(server(), 100'000);
        server().lua("for i = 1, 50000 do redis.call('hset', 'culprit', i, string.rep('v', 1000)) end");
        Scan scan(server().endpoint(), {});
        JobControl control;
        scan.run(control);
        const Totals totals = Totals::of(*scan.ledger()->snapshot(), {});
        QCOMPARE(totals.worst[0].ref.name, "culprit");
        QCOMPARE(totals.all.keys, 100'001);
    }

    void smallKeysAreNotRefreshed()
    {
        // With these, every access adds exactly one to a key's counter.
        restartWith({"--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0", "--lfu-decay-time", "0"});
        fillMixed(server(), 300);
        server().call({"SET", "page", std::string(200'000, 'x')});
        server().lua("for i = 1, 10 do redis.call('hset', 'wide', i, string.rep('v', 3000)) end");
        const auto counters = [&] {
            std::map<std::string, int64_t> found;
            const Replies names = server().call({"KEYS", "*"});
            for (const Reply name : names.front())
                found[std::string(name.text())] = server().number({"OBJECT", "FREQ", name.text()});
            return found;
        };
        const auto before = counters();
        for (const ScanPlan plan : {ScanPlan::SizesFirst, ScanPlan::OnePass})
            QCOMPARE(runScan(server().endpoint(), {.plan = plan}).rows, 302U);
        QCOMPARE(counters(), before);
    }

    void keysThatChangeInMidScanDoNoHarm()
    {
        fillMixed(server(), 20'000);
        const std::string value(6000, 'v');
        Batch churn;
        for (int i = 0; i < 50; ++i) {
            const std::string key = "churn:" + std::to_string(i);
            churn.addUnmarked({"EVAL", R"(
                local kind = redis.call('type', KEYS[1]).ok
                redis.call('del', KEYS[1])
                if kind == 'none' then redis.call('set', KEYS[1], ARGV[1])
                elseif kind == 'string' then redis.call('rpush', KEYS[1], ARGV[1], ARGV[1], ARGV[1], ARGV[1]) end)",
                               "1", key, value});
        }
        const Traffic traffic(server().endpoint(), churn);
        const ScanResult result = runScan(server().endpoint(), {.pace = Pace::Full});
        QVERIFY2(result.progress.isComplete(), qPrintable(result.error()));
        QCOMPARE(
            std::ranges::count_if(result.keys, [](const auto& key) { return !key.first.name.starts_with("churn:"); }),
            20'000);
        for (const auto& [key, facts] : result.keys)
            QVERIFY(facts.bytes != 0 && Thresholds().severity(facts) == Severity::None);
    }

    void aTableThatGrowsOrShrinksLosesAndDoublesNothing()
    {
        const char* const add = "for i = 1, 150000 do redis.call('set', 'passing:' .. i, 1) end";
        const char* const remove = "for i = 1, 150000 do redis.call('del', 'passing:' .. i) end";
        fillMixed(server(), 12'000);
        for (const char* change : {add, remove}) {
            ScanUnderWay scan(server().endpoint());
            server().lua(change);
            QTest::qWait(250); // for the server to start resizing
            if (change == add)
                server().lua(remove);
            const ScanResult result = scan.finish();
            QVERIFY(result.progress.isComplete());
            QCOMPARE(result.rows, 12'000U);
            server().lua(add);
        }
    }

    void pauseSendsNothingAndStopKeepsWhatWasFound()
    {
        fillMixed(server(), 30'000);
        ScanUnderWay scan(server().endpoint());
        QTest::qWait(200);
        const int64_t pages = server().callsOf("scan");
        QTest::qWait(300);
        QCOMPARE(server().callsOf("scan"), pages);

        scan.control().stop();
        const ScanResult result = scan.finish();
        QCOMPARE(result.progress.error->kind, Error::Kind::Stopped);
        QVERIFY(result.rows > 0 && result.rows < 30'000);
        KC_VERIFY_NEAR(result.progress.coverage * 30'000, result.rows, 0.05);
        KC_VERIFY_MENTIONS(result.progress.headline(), "Partial result: the scan covered");
    }

    void aDroppedConnectionIsResumed()
    {
        server().call({"SELECT", "2"});
        fillMixed(server(), 15'000);
        ScanUnderWay scan(server().endpoint());
        QCOMPARE(server().number({"CLIENT", "KILL", "TYPE", "normal"}), 1);
        const ScanResult result = scan.finish();
        QVERIFY2(result.progress.isComplete(), qPrintable(result.error()));
        QCOMPARE(result.rows, 15'000U);
    }

    void itGivesWayAndSaysWhy()
    {
        fillMixed(server(), 50'000);
        const Traffic traffic(server().endpoint(), Batch().addUnmarked({"EVAL", "for i = 1, 200000 do end", "0"}));
        Scan scan(server().endpoint(), {});
        const Job job([&](JobControl& control) { scan.run(control); });
        QTRY_VERIFY(scan.progress().waitReason.contains("Giving way"));
    }

    void withoutMemoryLengthsFindBigKeys()
    {
        restartWith({"--rename-command", "MEMORY", ""});
        server().lua(
            "for i = 1, 6000 do redis.call('hset', 'h', i, 1) end redis.call('set', 's', string.rep('x', 2000000))");
        const ScanResult result = runScan(server().endpoint(), {.plan = ScanPlan::BigOnly});
        QVERIFY(result.progress.isComplete());
        KC_VERIFY_MENTIONS(result.progress.notes.join(u' '), "MEMORY USAGE is not available");
        QCOMPARE(result["h"], (KeyFacts{NotKnown, 6000, NoExpiry, KeyType::Hash, Accuracy::Unknown}));
        QCOMPARE(result["s"].accuracy, Accuracy::Modelled);
        KC_VERIFY_NEAR(result["s"].bytes, 2'000'000, 0.1);
    }

    void refreshingEveryKeyNeedsConsent()
    {
        restartWith({"--maxmemory-policy", "allkeys-lru"});
        server().call({"SET", "k", "v"});
        const Endpoint user = server().addUser("u", "~* +@all -memory -client");
        QCOMPARE(runScan(user).progress.error->kind, Error::Kind::NeedsConsent);
        QCOMPARE(server().callsOf("strlen"), 0);
        QCOMPARE(runScan(user, {.mayRefreshKeys = true})["k"].length, 1);
    }

    void itNeedsNoConfigClientEvalOrInfo()
    {
        QStringList options;
        for (const char* command : {"CONFIG", "CLIENT", "EVAL", "INFO", "TIME"})
            options << "--rename-command" << command << "";
        restartWith(options);
        server().call({"SET", "small", "v"});
        server().call({"SELECT", "15"});
        server().call({"SET", "big", std::string(2 * MiB, 'x')});
        const ScanResult result = runScan(server().endpoint());
        QVERIFY2(result.progress.isComplete(), qPrintable(result.error()));
        QCOMPARE(result.rows, 2U);
        QCOMPARE(result.keys.at({15, "big"}).length, 2 * MiB);
    }

    void whatAUserMayNotSeeMakesTheResultPartial()
    {
        fillMixed(server(), 100);
        const ScanResult result = runScan(server().addUser("u", "~feed:* +@all"));
        QVERIFY(!result.progress.isComplete());
        KC_VERIFY_MENTIONS(result.progress.gaps.join(u' '), "refused to measure 90 keys");
        QCOMPARE(result["feed:7"].type, KeyType::List);
        QCOMPARE(result["tags:8"].bytes, NotKnown);

        KC_VERIFY_MENTIONS(runScan(server().addUser("v", "~* +@all -scan")).error(), "may not run SCAN");
        QCOMPARE(server().callsOf("keys"), 0);
    }
};

QTEST_GUILESS_MAIN(ScanTest)
#include "tst_scan.moc"
