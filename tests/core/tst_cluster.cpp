#include "core/browse/keybrowser.h"
#include "core/keys/totals.h"
#include "core/topology/access.h"
#include "tests/support/fixtures.h"
#include "tests/support/relay.h"
#include "tests/support/testcluster.h"

#include <csignal>

using namespace kc;
using namespace kc::test;

namespace {

bool allHaveDetails(const ScanResult& result)
{
    return std::ranges::all_of(result.keys, [](const auto& key) {
        return key.second.type == KeyType::String && key.second.ttlMs == NoExpiry && key.second.bytes > 0;
    });
}

} // namespace

class ClusterTest : public ServerSuite {
    Q_OBJECT
private slots:
    void everyKeyCountsOnceFromAnyNode()
    {
        TestCluster cluster(program());
        cluster.fill(3000);
        for (const auto& node : cluster.nodes()) {
            const ScanResult result = runScan(node->endpoint());
            KC_VERIFY_COMPLETE(result, 3000);
            QVERIFY(allHaveDetails(result));
            QCOMPARE(result.progress.replicasRead, 3);
        }
        const Totals totals = Totals::of(*runScan(cluster.primary(0).endpoint()).table, {});
        for (size_t shard = 0; shard < TestCluster::Shards; ++shard) {
            TestServer& primary = cluster.primary(shard);
            QCOMPARE(primary.callsOf("scan") + primary.callsOf("type"), 0);
            QCOMPARE(totals.byNode.at(primary.endpoint().address()).keys, primary.number({"DBSIZE"}));
        }
        Endpoint primariesOnly = cluster.replica(0).endpoint();
        primariesOnly.useReplicas = false;
        QCOMPARE(runScan(primariesOnly).rows, 3000U);
        QVERIFY(cluster.primary(1).callsOf("type") > 900);

        // The least ACL is enough, and so is either way of listing the nodes.
        for (const QString less :
             {"", " -cluster +cluster|slots", " -cluster +cluster|nodes", " -info", " -readonly"}) {
            Endpoint user;
            for (const auto& node : cluster.nodes())
                user = node->addUser("u", "reset on >pw " + documentedAcl("scan") + less);
            KC_VERIFY_COMPLETE(runScan(user), 3000);
        }
        const ScanResult alone = runScan(cluster.primary(0).addUser("v", "~* +@all -cluster"));
        KC_VERIFY_MENTIONS(alone.progress.gaps.join(u' '), "one node of a cluster");
    }

    void overASlowLinkAndAnAddressMap()
    {
        TestCluster cluster(program(), false);
        cluster.fill(90'000);
        std::list<Relay> links;
        QString map;
        for (const auto& node : cluster.nodes())
            map += node->endpoint().address() + u'='
                + links.emplace_back(node->endpoint().port, 40ms).endpoint().address() + u'\n';
        Endpoint seed = links.front().endpoint();
        seed.addressMap = must(AddressMap::parse(map));
        KC_VERIFY_COMPLETE(runScan(seed, {.plan = ScanPlan::BigOnly}), 90'000);
        KC_VERIFY_COMPLETE(runScan(seed, {.match = "key:7*", .plan = ScanPlan::BigOnly}), 11'111);

        // One node's address leads nowhere, and another's to the wrong node.
        const QString lost = cluster.primary(1).endpoint().address();
        seed.addressMap = must(AddressMap::parse(
            QString("%1=127.0.0.1:%2\n%3=%1").arg(lost).arg(freePort()).arg(cluster.primary(2).endpoint().address())));
        const ScanResult partial = runScan(seed);
        QCOMPARE(partial.progress.gaps.filter(lost + ": ").filter("address map").size(), 1);
        QCOMPARE(partial.progress.gaps.filter("leads to another server").size(), 1);
        QCOMPARE(static_cast<int64_t>(partial.rows), cluster.primary(0).number({"DBSIZE"}));
        KC_VERIFY_NEAR(partial.progress.coverage, 1.0 / 3, 0.05);
    }

    void keysUnderOneHashTagAreAllFound()
    {
        TestCluster cluster(program(), false);
        for (const size_t slot : {0U, 5461U, 16383U}) {
            const std::string tag = unusedKeyIn(slot);
            Batch batch;
            for (int i = 0; i < 9000; ++i)
                batch.add({"SET", tag + std::to_string(i), "v"});
            cluster.primary(TestCluster::firstShardOf(tag)).send(batch);
        }
        KC_VERIFY_COMPLETE(runScan(cluster.primary(0).endpoint()), 27'000);
    }

    void reshardingLosesAndDoublesNothing()
    {
        TestCluster cluster(program());
        cluster.fill(40'000);
        const std::string tag = unusedKeyIn(9000);
        Batch tagged;
        for (int i = 0; i < 500; ++i)
            tagged.add({"SET", tag + std::to_string(i), "v"});
        cluster.primary(1).send(tagged);
        cluster.awaitReplicas();

        // From where no cursor has been to where one has, there and back, and half way.
        size_t slot = 5461;
        for (const ScanProgress::Phase phase : {ScanProgress::Phase::Sizing, ScanProgress::Phase::Details}) {
            ScanUnderWay scan(cluster.primary(0).endpoint(), phase);
            for (const size_t last = slot - 40; slot > last; --slot)
                cluster.move(slot, 0, 2);
            cluster.move(slot + 1, 2, 0);
            if (phase == ScanProgress::Phase::Sizing)
                cluster.beginMove(9000, 1, 0);
            cluster.moveKeys(9000, 1, 0, 200);
            const ScanResult result = scan.finish();
            KC_VERIFY_COMPLETE(result, 40'500);
            QVERIFY(allHaveDetails(result));
        }

        JobControl control;
        KeyBrowser browser(cluster.primary(2).endpoint(), control);
        for (int i = 0; i < 500; i += 25) {
            QCOMPARE(must(browser.open({0, tag + std::to_string(i)})).length, 1);
            QCOMPARE(must(browser.nextPage()).elements.at(0).value, "v");
        }
        cluster.moveKeys(9000, 1, 0);
        cluster.endMove(9000, 0);
        QCOMPARE(must(browser.measure({0, tag + "1"}, {})).type, KeyType::String);
        QVERIFY(must(browser.measure({0, "missing"}, {})).gone);

        // And one that goes on for the whole scan.
        Scan scan(cluster.primary(0).endpoint(), {.pace = Pace::Gentle});
        const Job job([&](JobControl& running) { scan.run(running); });
        for (slot = 0; !job.waitFor(5ms) && slot < 5000; ++slot)
            cluster.move(slot, 0, 1);
        QVERIFY(job.isDone() && slot > 3);
        KC_VERIFY_COMPLETE(resultOf(scan), 40'500);
    }

    void failoversAndDeadNodes()
    {
        TestCluster cluster(program());
        cluster.fill(40'000);
        {
            Endpoint primariesOnly = cluster.primary(2).endpoint();
            primariesOnly.useReplicas = false;
            primariesOnly.patience = 6s;
            ScanUnderWay onPrimaries(primariesOnly);
            ScanUnderWay scan(cluster.primary(0).endpoint()); // the seed is among those that die
            cluster.primary(0).signal(SIGKILL);
            cluster.replica(1).signal(SIGKILL);
            const ScanResult result = scan.finish();
            KC_VERIFY_COMPLETE(result, 40'000);
            KC_VERIFY_COMPLETE(onPrimaries.finish(), 40'000);
            QVERIFY(allHaveDetails(result));
        }
        waitUntil([&] { return cluster.replica(0).info().text("role") == "master"; }, "the failover");
        const int64_t lostKeys = cluster.primary(1).number({"DBSIZE"});
        cluster.primary(1).signal(SIGKILL);
        const ScanResult result = runScan(cluster.primary(2).endpoint());
        QCOMPARE(result.error(), "");
        QCOMPARE(result.progress.gaps.size(), 1);
        KC_VERIFY_MENTIONS(result.progress.gaps[0], cluster.primary(1).endpoint().address());
        QCOMPARE(static_cast<int64_t>(result.rows), 40'000 - lostKeys);
        KC_VERIFY_MENTIONS(result.progress.headline(), "Partial result");
    }

    void hotKeysAreWatchedOnEveryNode()
    {
        TestCluster cluster(program());
        Endpoint user;
        for (const auto& node : cluster.nodes())
            user = node->addUser("u", documentedAcl("watch"));
        const std::string written = unusedKeyIn(1) + "w";
        const std::string read = unusedKeyIn(16'000) + "r";
        const Traffic writes(cluster.primary(0).endpoint(), Batch().addUnmarked({"INCR", written}), 1ms);
        const Traffic reads(cluster.replica(2).endpoint(), Batch().addUnmarked({"READONLY"}).addUnmarked({"GET", read}),
                            1ms);
        const TimePoint start = now();
        const std::array before{writes.rounds(), reads.rounds()};
        const WatchProgress progress = runWatch(user, 2s);
        const double seconds = since(start).count();
        QCOMPARE(progress.gaps, QStringList());
        const auto keys = heatByName(progress);
        QCOMPARE(keys.size(), 2U);
        KC_VERIFY_NEAR(keys.at(written).writes, static_cast<double>(writes.rounds() - before[0]) / seconds, 0.3);
        KC_VERIFY_NEAR(keys.at(read).reads, static_cast<double>(reads.rounds() - before[1]) / seconds, 0.3);
        QCOMPARE(keys.at(read).shard, cluster.primary(2).endpoint().address());
        KC_VERIFY_NEAR(progress.timeline.rank().shareOf(keys.at(written)), 1, 0.05);

        cluster.replica(1).signal(SIGKILL);
        const WatchProgress partial = runWatch(user, 500ms);
        KC_VERIFY_MENTIONS(partial.gaps.join(u' '), cluster.replica(1).endpoint().address());
        QVERIFY(heatByName(partial).contains(written));
        JobControl control;
        KC_VERIFY_MENTIONS(must(checkAccess(user, control)).summary, "5 of 6 nodes");
    }
};

QTEST_GUILESS_MAIN(ClusterTest)
#include "tst_cluster.moc"
