#include "core/hot/hotwatch.h"
#include "core/hot/monitorburst.h"
#include "tests/support/fixtures.h"

using namespace kc;
using namespace kc::test;

class HotWatchTest : public ServerSuite {
    Q_OBJECT
private slots:
    void aKeyReadInALoopIsFoundWithNoSettingChanged()
    {
        server().call({"SET", "hot", "v"});
        const Traffic traffic(server().endpoint(), Batch().addUnmarked({"GET", "hot"}));
        const TimePoint start = now();
        const int64_t before = traffic.rounds();
        const auto keys = heatByName(runWatch(server().endpoint(), 2s));
        QCOMPARE(keys.size(), 1U);
        KC_VERIFY_NEAR(keys.at("hot").reads, static_cast<double>(traffic.rounds() - before) / since(start).count(),
                       0.25);
        QCOMPARE(server().callsOf("config|set") + server().callsOf("config"), 0);
        QCOMPARE(server().number({"DBSIZE"}), 1);
    }

    void eachCallCountsOnceForTheRightKey()
    {
        Batch calls;
        calls.addUnmarked({"get", "a b"})
            .addUnmarked({"XREAD", "COUNT", "1", "STREAMS", "s", "0"})
            .addUnmarked(
                {"EVAL", "redis.call('get', KEYS[1]) return redis.call('get', KEYS[1])", "1", "script", "argument"})
            .addUnmarked({"SET", "\xac\xed\n\"", "secret value"})
            .addUnmarked({"ZUNIONSTORE", "union", "1", "source", "WEIGHTS", "2"})
            .addUnmarked({"OBJECT", "ENCODING", "inspected"})
            .addUnmarked({"PUBLISH", "channel", "message"})
            .addUnmarked({"MULTI"})
            .addUnmarked({"INCR", "queued"})
            .addUnmarked({"EXEC"});
        Endpoint viaSocket = server().socket();
        const Traffic traffic(viaSocket, calls, 1ms);
        const auto keys = heatByName(runWatch(viaSocket));
        QCOMPARE(keys.size(), 8U);
        for (const char* read : {"a b", "s", "script", "source", "inspected"}) {
            KC_VERIFY_NEAR(keys.at(read).reads, keys.at("queued").writes, 0.05);
            QCOMPARE(keys.at(read).writes, 0.0);
        }
        for (const char* written : {"\xac\xed\n\"", "union"})
            KC_VERIFY_NEAR(keys.at(written).writes, keys.at("queued").writes, 0.05);
    }

    void anIpv6ClientInAnotherDatabase()
    {
        const Endpoint overIpv6{.host = "::1", .port = server().endpoint().port};
        if (JobControl control; !Transport::open(overIpv6, control))
            QSKIP("This machine has no IPv6 loopback.");
        const Traffic traffic(overIpv6, Batch().addUnmarked({"SELECT", "5"}).addUnmarked({"GET", "missing"}), 1ms);
        QCOMPARE(heatByName(runWatch(overIpv6, 500ms)).at("missing").key.database, 5);
    }

    void ourOwnCommandsAreNotHeat()
    {
        fillMixed(server(), 2000);
        addHashWithHiddenWeight(server(), "big");
        const Job scans([endpoint = server().socket()](JobControl& control) {
            while (!control.isStopped())
                Scan(endpoint, {.pace = Pace::Full}).run(control);
        });
        const WatchProgress progress = runWatch(server().socket());
        QVERIFY(progress.timeline.rank().seconds > 0.5);
        QCOMPARE(heatByName(progress).size(), 0U);
    }

    void theServerEndsABurstThatWeDoNotRead()
    {
        const Traffic traffic(server().endpoint(), Batch().addUnmarked({"GET", "k"}), 1ms);
        JobControl control;
        Connection guard(server().endpoint(), control);
        must(guard.open());
        MonitorBursts bursts(guard, "unused");
        QVERIFY(must(bursts.tryGuard()));
        const auto isMonitored = [&] { return server().call({"CLIENT", "LIST"}).front().text().contains("flags=O"); };
        std::optional<std::pair<bool, bool>> seen;
        must(bursts.run(500ms, [&](std::string_view) {
            if (!seen) // as if the lid had closed
                seen = {isMonitored(), QTest::qWaitFor([&] { return !isMonitored(); }, 3000)};
        }));
        QCOMPARE(seen, std::pair(true, true));
    }

    void theGuardNeverKillsByAnIdFromAnotherServer()
    {
        JobControl control;
        Connection guard(server().endpoint(), control);
        must(guard.open());
        MonitorBursts bursts(guard, "unused");
        bursts.expectServer("another");
        KC_VERIFY_MENTIONS(bursts.tryGuard().error().message, "more than one");
        QCOMPARE(server().callsOf("xread"), 0);
    }

    void anUnguardedWatchNeedsConsent()
    {
        const Traffic traffic(server().endpoint(), Batch().addUnmarked({"GET", "k"}), 1ms);
        for (const char* rules : {"~* +@all -client", "~* +@all -xread"}) {
            const Endpoint user = server().addUser("u", rules);
            server().call({"CONFIG", "RESETSTAT"});
            QCOMPARE(runWatch(user).error->kind, Error::Kind::NeedsConsent);
            QCOMPARE(server().callsOf("monitor"), 0);
            QVERIFY(heatByName(runWatch(user, 400ms, true)).contains("k"));
        }
    }

    void withoutCommandOrInfoItDoesItsBest()
    {
        const Traffic traffic(server().endpoint(), Batch().addUnmarked({"GET", "k"}).addUnmarked({"ECHO", "secret"}),
                              1ms);
        const WatchProgress progress = runWatch(server().addUser("u", "~* +@all -command -info"));
        QCOMPARE(heatByName(progress).size(), 1U);
        QCOMPARE(progress.notes.size(), 2);
        KC_VERIFY_MENTIONS(runWatch(server().addUser("v", "~* +@all -monitor")).error->message, "may not run MONITOR");
    }

    void aBurstIsSkippedWhenItsEchoCouldNotFit()
    {
        const Traffic traffic(server().endpoint(), Batch().addUnmarked({"SET", "upload", std::string(2 * MiB, '\0')}),
                              2ms);
        QTest::qWait(300);
        const int64_t limit = server().info().number("used_memory").value_or(0) + 8 * MiB;
        server().call({"CONFIG", "SET", "maxmemory", std::to_string(limit)});
        const WatchProgress progress = runWatch(server().endpoint());
        KC_VERIFY_MENTIONS(progress.skipReason, "can spare only");
        QCOMPARE(server().callsOf("monitor"), 0);
    }

    void aFullCacheCanStillBeWatched()
    {
        restartWith({"--maxmemory", "30mb", "--maxmemory-policy", "allkeys-lru"});
        for (int i = 0; i < 4000; ++i)
            server().call({"SET", std::to_string(i), std::string(10'000, 'v')});
        const Traffic traffic(server().endpoint(), Batch().addUnmarked({"GET", "k"}), 1ms);
        QVERIFY(heatByName(runWatch(server().endpoint(), 2s)).contains("k"));
    }
};

QTEST_GUILESS_MAIN(HotWatchTest)
#include "tst_hotwatch.moc"
