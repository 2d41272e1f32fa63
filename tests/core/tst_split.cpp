#include "tests/core/splitrig.h"

#include <QJsonDocument>

using namespace kc;
using namespace kc::test;
using enum Step;

// Every strategy, forward and back.
class SplitTest : public ServerSuite {
    Q_OBJECT

    static void addStrategies()
    {
        QTest::addColumn<KeyType>("type");
        QTest::addColumn<Strategy>("strategy");
        for (const KeyType type : {KeyType::Hash, KeyType::Set, KeyType::SortedSet, KeyType::List, KeyType::String}) {
            for (const Strategy strategy : strategiesFor(type))
                QTest::addRow("%s %s", typeName(type).data(), qPrintable(strategyTitle(strategy, type)))
                    << type << strategy;
        }
    }

    static SplitPlan fetchPlan(std::string source)
    {
        QFETCH(const KeyType, type);
        QFETCH(const Strategy, strategy);
        return planOf(std::move(source), type, strategy);
    }

    // Changes the first element, as any writer might.
    void disturb(const std::string& key, KeyType type)
    {
        if (type == KeyType::Hash)
            server().send(Batch({"HSET", key, "f0", "new", "more", "1"}).add({"HDEL", key, "f1"}));
        else if (type == KeyType::Set)
            server().send(Batch({"SADD", key, "more"}).add({"SREM", key, "f1"}));
        else if (type == KeyType::SortedSet)
            server().send(Batch({"ZADD", key, "inf", "f0", "-inf", "more"}).add({"ZREM", key, "f1"}));
        else if (type == KeyType::List)
            server().send(Batch({"LTRIM", key, "150", "-1"}).add({"RPUSH", key, "no time"}));
        else
            server().call({"SET", key, "{\"f0\":\"new\",\"more\":{},\"f7\":[12345678901234567890123, \"a\"]}"});
    }

private slots:
    void goesToTheEndAndBack_data() { addStrategies(); }
    void goesToTheEndAndBack()
    {
        const SplitPlan plan = fetchPlan(std::string("\xac\xed\x00\x05t\x00\x03"
                                                     "a}:b",
                                                     11));
        fillKey(server(), plan.source, plan.type, 700);
        server().call({"EXPIRE", plan.source, "5000"});
        const auto original = contentsOf(server(), plan.source);

        const int64_t changes = server().info().number("rdb_changes_since_last_save").value_or(-1);
        const SplitPreview preview = must(previewOf(server().endpoint(), plan));
        const SplitRig rig(server().endpoint(), plan);
        QCOMPARE(server().info().number("rdb_changes_since_last_save"), changes);
        rig.run({Copy, Verify});
        for (const PartPreview& part : preview.parts) {
            const auto contents = contentsOf(server(), part.key);
            QCOMPARE(rig.layout.partType() == KeyType::String ? std::ssize(contents.at(0)) : std::ssize(contents),
                     part.length);
            QVERIFY(std::abs(server().number({"PTTL", part.key}) - server().number({"PTTL", plan.source})) < 1000);
        }

        rig.run({Switch, Retire});
        QCOMPARE(server().number({"EXISTS", plan.source}), 0);
        rig.run({Purge});
        QCOMPARE(keysLike(server(), "keycleave:*"), std::vector{markerKey(plan)});

        rig.run({Rollback});
        QCOMPARE(keysLike(server(), "*"), std::vector{plan.source});
        QVERIFY(server().number({"TTL", plan.source}) > 4900);
        const auto restored = contentsOf(server(), plan.source);
        if (plan.strategy == Strategy::JsonHash || plan.strategy == Strategy::JsonKeys) {
            const auto parsed = [](const std::string& text) { return QJsonDocument::fromJson(text.c_str()); };
            QCOMPARE(parsed(restored.at(0)), parsed(original.at(0)));
            QVERIFY(restored[0].contains("12345678901234567890123"));
        } else {
            QCOMPARE(restored, original);
        }
    }

    void catchesUpWithWrites_data() { addStrategies(); }
    void catchesUpWithWrites()
    {
        const SplitPlan plan = fetchPlan("k");
        fillKey(server(), "k", plan.type, 700);
        const SplitRig rig(server().endpoint(), plan);
        rig.run({Copy});
        disturb("k", plan.type);
        const auto disturbed = contentsOf(server(), "k");

        const StepReport report = rig.attempt(Verify);
        QVERIFY(report.error && report.comparison && !report.comparison->examples.empty());
        KC_VERIFY_MENTIONS(rig.refusal(Switch), "difference");
        QCOMPARE(rig.state().marker, MarkerState::None);
        rig.run({Copy, Switch, Retire, Rollback});
        QCOMPARE(contentsOf(server(), "k"), disturbed);
        QCOMPARE(server().number({"DBSIZE"}), 1);
    }

    void bringsBackWritesMadeToTheParts()
    {
        fillKey(server(), "k", KeyType::Hash, 700);
        const SplitRig rig(server().endpoint(), bucketsOf("k"));
        rig.run({Copy, Switch, Retire});
        server().send(Batch({"HSET", rig.partOf("new"), "new", "1"}).add({"HDEL", rig.partOf("f1"), "f1"}));
        for (const std::string& part : keysLike(server(), "k:*"))
            server().call({"EXPIRE", part, "900"});
        rig.run({Rollback});
        QCOMPARE(server().number({"HEXISTS", "k", "new"}), 1);
        QCOMPARE(server().number({"HEXISTS", "k", "f1"}), 0);
        QVERIFY(server().number({"TTL", "k"}) > 800);

        fillKey(server(), "q", KeyType::List, 250);
        const SplitRig pages(server().endpoint(), planOf("q", KeyType::List, Strategy::Pages));
        pages.run({Copy, Switch});
        server().send(Batch({"UNLINK", "q:0"}).add({"LPOP", "q:1"}).add({"RPUSH", "q:3", "last"}));
        server().call({"HSET", "q:__manifest", "head", "1", "tail", "3"});
        pages.run({Rollback});
        const auto items = contentsOf(server(), "q");
        QCOMPARE(items.size(), size_t{150});
        QCOMPARE(items.front(), "at=363600");
        QCOMPARE(items.back(), "last");
    }

    void movesTheMarkerOneRowAtATime()
    {
        fillKey(server(), "k", KeyType::Hash, 300);
        SplitPlan plan = bucketsOf("k", true);
        plan.deadlineMs = 100;
        const SplitRig rig(server().endpoint(), plan);
        std::vector<std::string> seen;
        {
            const Job reader([&, endpoint = server().endpoint()](JobControl& control) {
                Connection connection(endpoint, control);
                for (Status open = connection.open(); open && control.sleepFor(2ms);) {
                    const auto state = connection.call({"HGET", markerKey(plan), "state"});
                    const std::string text(state && !state->front().isNil() ? state->front().text() : "none");
                    if (state && (seen.empty() || seen.back() != text))
                        seen.push_back(text);
                }
            });
            QTest::qWait(50);
            rig.run({Copy, Switch, Retire, Rollback});
        }
        QCOMPARE(
            seen,
            (std::vector<std::string>{"none", "dual", "split", "parts", "done", "parts", "split", "dual", "none"}));
    }

    void copiesACounterThatNeverRests()
    {
        fillKey(server(), "k", KeyType::Hash, 5000);
        const SplitRig rig(server().endpoint(), bucketsOf("k", true));
        rig.run({Copy});
        server().call({"HSET", rig.partOf("f7"), "f7", "-5"});
        Batch both;
        for (int i = 0; i < 20; ++i)
            both.add({"MULTI"})
                .add({"HINCRBY", "k", "f7", "1"})
                .add({"HINCRBY", rig.partOf("f7"), "f7", "1"})
                .add({"EXEC"});
        const Traffic traffic(server().endpoint(), both);
        waitUntil([&] { return traffic.rounds() > 10; }, "traffic");
        KC_VERIFY_MENTIONS(rig.refusal(Verify), "1 difference");
        rig.run({Copy, Switch});
    }

    void keepsTheTtlsOfFields()
    {
        fillKey(server(), "k", KeyType::Hash, 700);
        if (!server().offers({"HPEXPIREAT", "k", "4000000000000", "FIELDS", "2", "f1", "f2"}))
            QSKIP("This server's fields have no TTLs.");
        const auto expiryOf = [&](const std::string& key, std::string_view field) {
            return server().call({"HPEXPIRETIME", key, "FIELDS", "1", field}).front()[0].integer();
        };
        const SplitRig rig(server().endpoint(), bucketsOf("k"));
        rig.run({Copy});
        QCOMPARE(expiryOf(rig.partOf("f1"), "f1"), 4'000'000'000'000);
        server().call({"HPERSIST", "k", "FIELDS", "1", "f2"});
        KC_VERIFY_MENTIONS(rig.refusal(Verify), "1 difference");
        rig.run({Copy, Switch, Retire, Purge, Rollback});
        QCOMPARE(expiryOf("k", "f1"), 4'000'000'000'000);
        QCOMPARE(expiryOf("k", "f2"), -1);
    }

    void startsAGroupsOwnTtlAtDone()
    {
        for (const bool dualWrites : {false, true}) {
            fillKey(server(), "k", KeyType::Hash, 100);
            SplitPlan plan = planOf("k", KeyType::Hash, Strategy::Groups);
            plan.groups[0].ttlMs = 60'000;
            plan.dualWrites = dualWrites;
            const SplitRig rig(server().endpoint(), plan);
            rig.run({Copy});
            QCOMPARE(server().number({"TTL", "k:low"}), -1);
            rig.run({Switch});
            QCOMPARE(server().number({"TTL", "k:low"}) > 0, !dualWrites);
            rig.run({Retire});
            QVERIFY(server().number({"TTL", "k:low"}) > 50);
            QCOMPARE(server().number({"TTL", "k:rest"}), -1);
            rig.run({Rollback});
            QCOMPARE(server().number({"TTL", "k"}), -1);
            QCOMPARE(server().number({"HLEN", "k"}), 100);
        }
    }

    void splitsAFamily_data() { addStrategies(); }
    void splitsAFamily()
    {
        SplitPlan plan = fetchPlan("user:profile:*");
        plan.isFamily = true;
        plan.nameTemplate = "user:{<id>}:<part>";
        for (int id = 0; id < 30; ++id)
            fillKey(server(), "user:profile:" + std::to_string(id), plan.type, 1 + id);
        server().call({"XADD", "user:profile:other", "*", "a", "b"});
        const SplitRig rig(server().endpoint(), plan);
        const StepReport copied = rig.attempt(Copy);
        QVERIFY2(!copied.error, qPrintable(copied.error.value_or(Error()).message));
        QCOMPARE(copied.keys.done, 30);
        QCOMPARE(copied.keys.skipped, 1);
        KC_VERIFY_MENTIONS(refusalOf(server().endpoint(), fetchPlan("user:profile:3")), "another job");

        server().call({"DEL", "user:profile:5"});
        fillKey(server(), "user:profile:new", plan.type, 9);
        const auto made = contentsOf(server(), "user:profile:new");
        KC_VERIFY_MENTIONS(rig.refusal(Switch), "difference");
        rig.run({Copy, Switch, Retire});
        QVERIFY(keysLike(server(), "user:{5}:*").empty());
        QCOMPARE(keysLike(server(), "user:profile:*").size(), size_t{1});
        rig.run({Rollback});
        QCOMPARE(contentsOf(server(), "user:profile:new"), made);
        QCOMPARE(server().number({"DBSIZE"}), 31);
    }

    void countsTheKeysOfAFamilyThatFail()
    {
        SplitPlan plan = planOf("doc:*", KeyType::String, Strategy::JsonHash);
        plan.isFamily = true;
        for (int id = 0; id < 10; ++id)
            fillKey(server(), "doc:" + std::to_string(id), KeyType::String, 5);
        const SplitRig rig(server().endpoint(), plan);
        server().call({"SET", "doc:4", "[1]"});
        const StepReport report = rig.attempt(Copy);
        QCOMPARE(report.keys.done, 9);
        QCOMPARE(report.keys.failed, 1);
        KC_VERIFY_MENTIONS(report.error.value_or(Error()).message, "doc:4");
        QVERIFY(!rig.refusal(Switch).isEmpty());
    }

    void worksOnALockedDownServer()
    {
        restartWith(
            {"--rename-command", "CONFIG", "", "--rename-command", "CLIENT", "", "--rename-command", "EVAL", ""});
        QString rules = documentedAcl("scan") + u' ' + documentedAcl("write");
        for (const char* later : {"+client|setname", "+client|no-touch", "+config|get"})
            rules.remove(later);
        Endpoint user = server().addUser("splitter", rules);
        user.readOnly = false;
        for (const KeyType type : {KeyType::Hash, KeyType::Set, KeyType::SortedSet, KeyType::List, KeyType::String}) {
            fillKey(server(), "k", type, 300);
            server().call({"EXPIRE", "k", "500"});
            const SplitRig rig(user, planOf("k", type, strategiesFor(type).back()));
            rig.run({Copy});
            disturb("k", type);
            rig.run({Copy, Verify, Switch, Retire, Purge, Rollback});
            QCOMPARE(server().number({"UNLINK", "k"}), 1);
        }
        QCOMPARE(server().callsOf("del") + server().callsOf("dump") + server().callsOf("hgetall"), 0);
    }
};

QTEST_GUILESS_MAIN(SplitTest)
#include "tst_split.moc"
