#include "core/hot/tickmerger.h"
#include "core/redis/features.h"
#include "core/scan/slottracker.h"
#include "core/topology/clustermap.h"
#include "tests/support/fixtures.h"

using namespace kc;
using namespace kc::test;

namespace {

// A cluster of a few slots and keys, that moves them while it is scanned in the most awkward order.
class ModelCluster {
public:
    static constexpr size_t Nodes = 3;
    static constexpr size_t Slots = 4;
    static constexpr size_t Keys = 12;

    explicit ModelCluster(std::mt19937& random)
        : m_random(random)
    {
        for (size_t slot = 0; slot < Slots; ++slot)
            m_owner[slot] = random() % Nodes;
        for (size_t key = 0; key < Keys; ++key)
            m_holder[key] = m_owner[key % Slots];
    }

    Deployment survey() const
    {
        Deployment cluster{Deployment::Kind::Cluster};
        for (size_t node = 0; node < Nodes; ++node) {
            Shard shard{{QString::number(node)}, {}, {}, {}, m_epoch[node]};
            for (size_t slot = 0; slot < Slots; ++slot) {
                shard.owned[slot] = m_owner[slot] == node;
                shard.importing[slot] = m_importer[slot] == node;
            }
            cluster.shards.push_back(shard);
        }
        return cluster;
    }

    // Each slot moves at most once, a key at a time, and may stop half way for good.
    void step()
    {
        const size_t key = m_random() % Keys;
        const size_t slot = key % Slots;
        std::optional<size_t>& importer = m_importer[slot];
        if (!importer && !std::exchange(m_hasMoved[slot], true))
            importer = (m_owner[slot] + 1 + m_random() % (Nodes - 1)) % Nodes;
        if (!importer)
            return;
        m_holder[key] = *importer;
        bool isDone = m_random() % 2 == 0;
        for (size_t other = slot; other < Keys; other += Slots)
            isDone = isDone && m_holder[other] == importer;
        if (isDone) {
            m_owner[slot] = *std::exchange(importer, std::nullopt);
            ++m_epoch[m_owner[slot]];
        }
    }

    bool holds(size_t node, size_t key) const { return m_holder[key] == node; }

private:
    std::mt19937& m_random;
    std::array<size_t, Slots> m_owner{};
    std::array<std::optional<size_t>, Slots> m_importer{};
    std::array<bool, Slots> m_hasMoved{};
    std::array<size_t, Keys> m_holder{};
    std::array<int64_t, Nodes> m_epoch{};
};

} // namespace

class TopologyTest : public QObject {
    Q_OBJECT
private slots:
    void slotsAgreeWithTheServer()
    {
        TestServer server({"--cluster-enabled", "yes"}, LocalServer::findProgram(), freeClusterPort());
        std::mt19937 random(4);
        for (int round = 0; round < 3000; ++round) {
            std::string key;
            for (size_t pieces = random() % 6; pieces > 0; --pieces)
                key += std::array<std::string, 3>{"{", "}", randomBytes(random, 6)}[random() % 3];
            QCOMPARE(static_cast<int64_t>(slotOf(key)), server.number({"CLUSTER", "KEYSLOT", key}));
        }
        for (const size_t slot : {0U, 1U, 8191U, 16383U})
            QCOMPARE(slotOf(unusedKeyIn(slot)), slot);
    }

    void noKeyIsLostHoweverSlotsMove()
    {
        std::mt19937 random(5);
        for (int run = 0; run < 300; ++run) {
            ModelCluster cluster(random);
            SlotTracker tracker;
            tracker.abandon(SlotSet().set() << ModelCluster::Slots);
            std::bitset<ModelCluster::Keys> seen;
            Deployment before = cluster.survey();
            for (int round = 0; tracker.pending().any(); ++round) {
                QVERIFY(round < 20);
                std::vector<size_t> visits(ModelCluster::Nodes * ModelCluster::Keys);
                std::iota(visits.begin(), visits.end(), 0);
                std::ranges::shuffle(visits, random);
                for (const size_t visit : visits) {
                    const size_t node = visit % ModelCluster::Nodes;
                    const size_t key = visit / ModelCluster::Nodes;
                    if (random() % (1 + static_cast<size_t>(run) % 12) == 0)
                        cluster.step();
                    if (tracker.scopeOf(before.shards[node])[key % ModelCluster::Slots] && cluster.holds(node, key))
                        seen.set(key);
                }
                const Deployment after = cluster.survey();
                tracker.finishRound(std::exchange(before, after), after, {}, {});
            }
            QVERIFY2(seen.all(), qPrintable(QString::number(run)));
        }
    }

    void clusterNodesIsRead()
    {
        const std::string listing =
            "a 10.0.0.1:7000@17000,host.example myself,master - 0 0 7 connected 0-2 9 [1->-b] [77-<-b]\n"
            "b ::1:7001@17001 master,fail - 0 0 3 disconnected 16383\r\n"
            "c :0@0 slave,fail?,noaddr a 0 0 7 connected\n"
            "d 10.0.0.4:7000@17000 handshake - 0 0 0 connected\n";
        const ClusterMap map = parseClusterNodes(listing);
        QCOMPARE(map.size(), 3U);
        QCOMPARE(slotsIn(map[0].owned), (std::vector<size_t>{0, 1, 2, 9}));
        QCOMPARE(slotsIn(map[0].importing), std::vector<size_t>{77});
        QVERIFY(map[0].isMyself && map[0].epoch == 7 && !map[0].hasFailed);
        QCOMPARE(map[1].address.text(), "[::1]:7001");
        QVERIFY(map[1].hasFailed && map[1].owned[16383] && map[2].primaryId == "a");

        std::mt19937 random(6);
        for (int round = 0; round < 2000; ++round) {
            std::string damaged = listing;
            damaged.replace(random() % listing.size(), random() % 9, random() % 2 ? randomBytes(random, 3) : "99999-");
            for (const ClusterEntry& entry : parseClusterNodes(damaged))
                QVERIFY(!entry.address.host.contains(QRegularExpression("[\\x00-\\x1f]")));
        }
    }

    void theAddressMapReadsAsPeopleTypeIt()
    {
        Endpoint seed{.host = "gateway"};
        seed.addressMap =
            must(AddressMap::parse("\uFEFF 10.0.0.1:7000 = a:1\r\n\r\n10.0.0.1->b, [::2]:7000  c:3;Node-4=>[::9]\n"));
        QCOMPARE(seed.toNode({"10.0.0.1", 7000}).address(), "a:1");
        QCOMPARE(seed.toNode({"10.0.0.1", 7001}).address(), "b:7001");
        QCOMPARE(seed.toNode({"::2", 7000}).address(), "c:3");
        QCOMPARE(seed.toNode({"NODE-4", 5}).address(), "[::9]:5");
        QCOMPARE(seed.toNode({"10.0.0.2", 7000}).address(), "10.0.0.2:7000");
        QCOMPARE(seed.toNode({"127.0.0.1", 7000}).address(), "gateway:7000");
        QCOMPARE(seed.toNode({"", 7000}).address(), "gateway:7000");
        for (const char* bad : {"a=b\nc", "a=b\nc=d=e", "a=b\nc:99999=d", "a=b\n=d"})
            KC_VERIFY_MENTIONS(AddressMap::parse(bad).error().message, "Entry 2");
    }

    void aUrlReadsBackWithoutItsPassword()
    {
        const std::pair<const char*, const char*> cases[] = {
            {"me:hunter2@h", "redis://me:@h:6379"},
            {"REDISS://a%40b:hunter2@[::1]:7/2", "rediss://a%40b:@[::1]:7/2"},
            {"valkeys+sentinel://:hunter2@a, b:1/my%2Fname/3", "rediss+sentinel://a:26379,b:1/my%2Fname/3"},
            {"unix://:hunter2@/run/a%3Fb@c.sock?db=1", "unix:///run/a%3Fb%40c.sock?db=1"}};
        for (const auto& [typed, usual] : cases) {
            QCOMPARE(must(parseUrl(typed)).url(), usual);
            QCOMPARE(must(parseUrl(usual)).url(), usual);
            QCOMPARE(must(parseUrl(usual)).password, "");
        }
        KC_VERIFY_MENTIONS(parseUrl("redis+sentinel://a").error().message, "primary's name");
    }

    void ticksOfSeveralNodesKeepTheirRates()
    {
        std::mt19937 random(7);
        TickMerger merger;
        HotTimeline timeline;
        std::array<double, 3> ends{100, 100.2, 100.4};
        for (size_t node = 0; node < ends.size(); ++node)
            merger.setExpected(QString::number(node), true);
        for (int step = 0; step < 90; ++step) {
            const auto node = static_cast<size_t>(std::ranges::min_element(ends) - ends.begin());
            const double span = 1 + static_cast<double>(random() % 40) / 100;
            const double start = std::exchange(ends[node], ends[node] + span);
            merger.add(QString::number(node), {start, ends[node], span, 30 * span, {{{0, "k"}, 10 * span, 0}}});
            if (auto tick = merger.take(start, step == 89))
                timeline.add(std::move(*tick));
        }
        QVERIFY(timeline.ticks().size() > 20);
        KC_VERIFY_NEAR(timeline.rank().keys.at(0).reads, 30, 1e-6);
        KC_VERIFY_NEAR(timeline.rank().allCalls, 90, 1e-6);
    }
};

QTEST_GUILESS_MAIN(TopologyTest)
#include "tst_topology.moc"
