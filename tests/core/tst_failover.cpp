#include "tests/support/daemons.h"
#include "tests/support/fixtures.h"
#include "tests/support/relay.h"

#include <csignal>

using namespace kc;
using namespace kc::test;

// Replicas, Sentinel, restarts and bad links.
class FailoverTest : public ServerSuite {
    Q_OBJECT

    std::unique_ptr<TestServer> addReplica(const QStringList& options = {})
    {
        server().call({"CONFIG", "SET", "repl-diskless-sync-delay", "0"});
        auto replica = std::make_unique<TestServer>(
            QStringList{"--replicaof", "127.0.0.1", QString::number(server().endpoint().port)} + options, program());
        replica->awaitCopyOf(server());
        return replica;
    }

private slots:
    void aPrimaryIsScannedOnItsReplicaAndBothAreWatched()
    {
        fillMixed(server(), 20'000);
        const auto replica = addReplica();
        const ScanResult result = runScan(server().endpoint());
        KC_VERIFY_COMPLETE(result, 20'000);
        KC_VERIFY_MENTIONS(result.progress.headline(), "on a replica");
        QCOMPARE(server().callsOf("scan"), 0);
        {
            const Traffic writes(server().endpoint(), Batch().addUnmarked({"INCR", "w"}).addUnmarked({"GET", "r"}),
                                 1ms);
            const Traffic reads(replica->endpoint(), Batch().addUnmarked({"GET", "only on the replica"}), 1ms);
            const auto keys = heatByName(runWatch(server().endpoint()));
            KC_VERIFY_NEAR(keys.at("w").writes, keys.at("r").reads, 0.05);
            QVERIFY(keys.contains("only on the replica"));
        }
        ScanUnderWay scan(server().endpoint());
        replica->signal(SIGKILL);
        KC_VERIFY_COMPLETE(scan.finish(), 20'001);
    }

    void aLaggingReplicaIsNotUsed()
    {
        const auto replica = addReplica();
        Relay link(server().endpoint().port);
        replica->call({"REPLICAOF", "127.0.0.1", std::to_string(link.endpoint().port)});
        replica->awaitCopyOf(server());
        link.setSilent(true);
        fillMixed(server(), 100);
        KC_VERIFY_COMPLETE(runScan(server().endpoint(), {.plan = ScanPlan::OnePass}), 100);
        QCOMPARE(replica->callsOf("scan"), 0);
        QVERIFY(replica->callsOf("time") > 0); // it was tried
    }

    void aReplicaWithOtherKeysIsNotUsed()
    {
        fillMixed(server(), 1000);
        const auto replica = addReplica({"--replica-read-only", "no"});
        replica->call({"FLUSHALL"});
        KC_VERIFY_COMPLETE(runScan(server().endpoint()), 1000);
    }

    void sentinelHasItsOwnCredentialsAndIsFollowed()
    {
        fillMixed(server(), 20'000);
        const auto replica = addReplica();
        for (TestServer* node : {&server(), replica.get()})
            node->addUser("data", documentedAcl("scan"));
        const QTemporaryDir folder;
        const QString config =
            QString("sentinel monitor shop 127.0.0.1 %1 1\nsentinel down-after-milliseconds shop 1000\n"
                    "user watcher on >other %2\n")
                .arg(server().endpoint().port)
                .arg(documentedAcl("sentinel"));
        TestServer sentinel({writeFile(folder.filePath("sentinel.conf"), config.toUtf8()), "--sentinel"}, program());
        waitUntil(
            [&] {
                return sentinel.call({"SENTINEL", "REPLICAS", "shop"}).front()[0].field("master-link-status").text()
                    == "ok";
            },
            "Sentinel to know the replica");

        const auto through = [&](const QString& name, const char* password) {
            Endpoint endpoint = must(parseUrl(QString("redis+sentinel://data:pw@127.0.0.1:%1,%2/%3")
                                                  .arg(freePort())
                                                  .arg(sentinel.endpoint().address(), name)));
            endpoint.sentinel->user = "watcher";
            endpoint.sentinel->password = password;
            return endpoint;
        };
        KC_VERIFY_MENTIONS(runScan(through("shop", "pw")).error(), "A Sentinel has its own user and password");
        KC_VERIFY_MENTIONS(runScan(through("shoq", "other")).error(),
                           "does not know the name “shoq”. The primaries that it watches: shop");
        KC_VERIFY_MENTIONS(runScan(sentinel.endpoint()).error(), "redis+sentinel://");

        ScanUnderWay scan(through("shop", "other"));
        server().signal(SIGKILL);
        const ScanResult result = scan.finish();
        KC_VERIFY_COMPLETE(result, 20'000);
        QCOMPARE(result.progress.deployment->shards[0].primary.name, replica->endpoint().address());
    }

    void aRestartedServerIsScannedAgain()
    {
        const QTemporaryDir folder;
        const uint16_t port = freePort();
        auto first = std::make_unique<TestServer>(QStringList{"--dir", folder.path()}, program(), port);
        fillMixed(*first, 15'000);
        first->call({"SAVE"});
        first->lua("for i = 1, 15000 do redis.call('set', 'unsaved:' .. i, 1) end");
        ScanUnderWay scan(first->endpoint());
        first.reset();
        scan.control().setPaused(false);
        QTRY_VERIFY(scan.progress().waitReason.contains("Trying again"));
        const TestServer second({"--dir", folder.path()}, program(), port);
        const ScanResult result = scan.finish();
        KC_VERIFY_COMPLETE(result, 15'000);
        QVERIFY(!result.keys.lower_bound({0, "unsaved:"})->first.name.starts_with("unsaved:"));
    }

    void aSlowLinkThatDropsLosesNothing()
    {
        fillMixed(server(), 70'000);
        Relay link(server().endpoint().port, 40ms);
        KC_VERIFY_COMPLETE(runScan(link.endpoint(), {.plan = ScanPlan::BigOnly}), 70'000);
        ScanUnderWay scan(link.endpoint());
        scan.control().setPaused(false);
        QTest::qWait(100);
        link.dropConnections();
        const ScanResult result = scan.finish();
        KC_VERIFY_COMPLETE(result, 70'000);
        QVERIFY(!result.progress.isRepeating);
    }

    void stopAnswersAtOnceOnADeadLink()
    {
        fillMixed(server(), 50'000);
        Relay link(server().endpoint().port);
        for (const Seconds untilDead : {0ms, 300ms}) {
            link.setSilent(untilDead == 0s);
            Scan scan(link.endpoint(), {.pace = Pace::Gentle});
            HotWatch watch(link.endpoint(), {});
            Job scanning([&](JobControl& control) { scan.run(control); });
            Job watching([&](JobControl& control) { watch.run(control); });
            std::this_thread::sleep_for(untilDead);
            link.setSilent(true);
            QVERIFY(!watching.waitFor(200ms));
            scanning.control().stop();
            watching.control().stop();
            QVERIFY(scanning.waitFor(2s) && watching.waitFor(2s)); // far less than any timeout
            QCOMPARE(watch.progress().error->kind, Error::Kind::Stopped);
        }
    }
};

QTEST_GUILESS_MAIN(FailoverTest)
#include "tst_failover.moc"
