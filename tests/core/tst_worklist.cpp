#include "core/keys/keyselection.h"
#include "core/report/exports.h"
#include "core/store/connections.h"
#include "core/store/database.h"
#include "core/store/notes.h"
#include "core/worklist/activitysources.h"
#include "tests/support/fixtures.h"

#include <fnmatch.h>

using namespace kc;
using namespace kc::test;
using enum Priority;

namespace {

KeyFacts sized(int64_t bytes)
{
    return {bytes, bytes, NoExpiry, KeyType::String, Accuracy::Exact};
}

NoteTarget target(const QString& text, int database = 0)
{
    return NoteTarget::fromText(text, database);
}

std::shared_ptr<const NoteBook> bookOf(NoteBook::Notes notes)
{
    return std::make_shared<NoteBook>(std::move(notes));
}

QStringList namesOf(const KeyView& view)
{
    QStringList names;
    for (const KeyId id : view.rows)
        names << printable(view.keys->name(id));
    return names;
}

QList<CsvRecord> exported(const KeyView& view)
{
    const QTemporaryDir folder;
    ExportFile file = must(ExportFile::open(folder.filePath("keys.csv")));
    must(exportLedger(file, ExportFormat::Csv, view, {}, JobControl()));
    return readCsv(readFile(folder.filePath("keys.csv")));
}

// "team7:1234:cart", in a thousand teams. One in 100,000 is big.
void fillTeams(Ledger& ledger, int64_t count)
{
    Ledger::Access access = ledger.access();
    access.expect(count);
    for (int64_t i = 0; i < count; ++i)
        access.put(0, std::format("team{}:{}:cart", i % 1000, i), sized(i % 100'000 == 0 ? 2 * MiB : 60 + i % 200));
}

} // namespace

class WorkListTest : public QObject {
    Q_OBJECT
private slots:
    void init() { QFile::remove(Database::path()); }

    void sizeAndUseDecideThePriority()
    {
        const KeyFacts small = sized(100);
        const KeyFacts big = sized(2 * MiB);
        const KeyFacts severe = sized(200 * MiB);
        const auto priorities = [&](const KeyActivity* activity) {
            return std::array{priorityOf(small, activity, {}), priorityOf(big, activity, {}),
                              priorityOf(severe, activity, {})};
        };
        QCOMPARE(priorities(nullptr), (std::array{None, P3, P1}));
        const std::pair<KeyActivity, std::array<Priority, 3>> cases[] = {
            {{.calls = 0}, {None, P3, P1}},
            {{.calls = 500}, {None, P2, P1}},
            {{.calls = 500, .callsAround = 1000}, {P1, P0, P0}},
            {{.calls = 2000}, {P1, P0, P0}},
            {{.calls = 1, .wholeReads = 1}, {None, P1, P1}},
            {{.calls = 1, .clients = 9}, {None, P2, P1}},
            {{.calls = 1, .clients = 10}, {None, P1, P1}},
            {{.isHotByServer = true}, {P1, P0, P0}},
            {{.slowHits = 9, .slowHitsAreOld = true}, {None, P3, P1}},
            {{.slowHits = 2}, {P2, P0, P0}},
            {{.slowHits = 3}, {P1, P0, P0}}};
        for (const auto& [activity, expected] : cases) {
            QCOMPARE(priorities(&activity), expected);
            QCOMPARE(fullReason(small, &activity, {}).isEmpty(), expected[0] == None);
        }
        const KeyActivity all{.calls = 2000, .wholeReads = 20, .slowHits = 4, .slowestMicros = 25'300, .clients = 12};
        QCOMPARE(briefReason(big, &all, {}), "big, hot, slow, read whole, many clients");
        QCOMPARE(fullReason(big, &all, {}),
                 "big (over 1.0 MiB), hot (2,000 calls a second), slow (4 in the slow log, up to 25.3 ms), read whole "
                 "(20 times a second), 12 clients");
    }

    void rowsJoinEvidenceAndNotes()
    {
        Ledger ledger;
        for (const auto& [name, bytes] : {std::pair("idle", 9 * MiB),
                                          {"plain", KiB},
                                          {"hot", int64_t{50}},
                                          {"slow", 2 * MiB},
                                          {"known", 300 * MiB},
                                          {"used", 3 * MiB}})
            ledger.access().put(0, name, sized(bytes));
        ActivitySources sources;
        sources.heat = {.allCalls = 1000, .keys = {{{0, "hot"}, 400}, {{1, "idle"}, 300}}};
        sources.evidence = std::make_shared<EvidenceByKey>(
            EvidenceByKey{{{0, "slow"}, {.slowHits = 2, .clients = {{"a", 1}}}},
                          {{0, "used"}, {.reads = 2, .writes = 1, .clients = {{"a", 1}, {"b", 2}}}},
                          {{0, "missing"}, {.slowHits = 9}}});
        QCOMPARE(sources.of({0, "hot"})->calls, 400);
        QVERIFY(!sources.of({0, "idle"}));
        const auto [keys, activities] = sources.joinTo(ledger);
        const KeyContext context{activities,
                                 bookOf({{target("known"), {.owner = "b", .accepted = true}},
                                         {target("*o*"), {.owner = "a", .text = "=1, \"x\""}}})};
        const auto names = [&](const KeyQuery& query) { return namesOf(*runQuery(keys, query, context)).join(u' '); };
        QCOMPARE(names({.sortColumn = KeyColumn::Priority}), "slow hot used idle known plain");
        QCOMPARE(names({.sortColumn = KeyColumn::Priority, .descending = false}), "known idle used hot slow plain");
        QCOMPARE(names({.sortColumn = KeyColumn::SlowHits}), "slow known idle used plain hot");
        QCOMPARE(names({.sortColumn = KeyColumn::Clients}), "used slow known idle plain hot");
        QCOMPARE(names({.sortColumn = KeyColumn::Owner, .descending = false}), "slow hot known idle used plain");
        QCOMPARE(names({{.priority = P1, .accepted = false}}), "slow hot");
        QCOMPARE(names({{.accepted = true}}), "known");
        QCOMPARE(names({{.priority = P3, .owner = ""}}), "idle used");

        const QList<CsvRecord> records = exported(*runQuery(keys, {.sortColumn = KeyColumn::Priority}, context));
        QCOMPARE(records[0]["priority"], "P0");
        QCOMPARE(records[0]["slow_hits"], "2");
        QCOMPARE(records[0]["note"], "\\x3d1, \"x\"");
        QCOMPARE(records[2]["reason"], "big (over 1.0 MiB), in use (3.0 calls a second)");
        QCOMPARE(records[2]["clients"], "2");
        QCOMPARE(records[4]["owner"] + records[4]["accepted"], "btrue");
        QCOMPARE(records[5]["priority"] + records[5]["slow_hits"] + records[5]["accepted"], "false");
    }

    void theClosestNoteGivesEachField()
    {
        const auto book = bookOf({{target("*"), {"all", "/", "any"}},
                                  {target("user:*"), {.owner = "users", .accepted = true}},
                                  {target("*:1:cart"), {.owner = "carts", .endpoint = "/cart"}},
                                  {target("user:1:cart", 2), {.text = "mine"}}});
        QVERIFY(book->about(2, "user:1:cart") == (NoteView{"carts", "/cart", "mine", true}));
        QVERIFY(book->about(0, "user:1:cart") == (NoteView{"carts", "/cart", "any", true}));
        QVERIFY(book->about(0, "user:") == (NoteView{"users", "/", "any", true}));
        QVERIFY(book->about(0, "User:1") == (NoteView{"all", "/", "any", false}));
    }

    void patternsMatchAsTheShellDoes()
    {
        std::mt19937 random(5);
        const auto draw = [&](std::string_view letters) {
            std::string text(random() % 2 * 63, 'a'); // about as much as the book indexes
            for (auto left = random() % 6; left > 0; --left)
                text += letters[random() % letters.size()];
            return text;
        };
        for (int round = 0; round < 3000; ++round) {
            const std::array patterns{draw("ab*"), draw("ab*"), draw("ab*")};
            const auto book = bookOf({{NoteTarget::ofPattern(patterns[0]), {.accepted = true}},
                                      {NoteTarget::ofPattern(patterns[1]), {.accepted = true}},
                                      {NoteTarget::ofPattern(patterns[2]), {.accepted = true}}});
            const std::string name = draw("ab");
            QCOMPARE(book->about(0, name).accepted, std::ranges::any_of(patterns, [&](const std::string& pattern) {
                         return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
                     }));
        }
    }

    void anyNameKeepsItsNote()
    {
        std::mt19937 random(6);
        std::set<std::string> names(awkwardNames().begin(), awkwardNames().end());
        names.insert({"*", "a*b", " a ", "\xe3\x80\x80", "\\", "a\\ ", "\\x2a", "1", "01", "A", "a"});
        for (const std::string& name : names)
            must(notes::change("s", NoteTarget::ofKey({3, name}), {.owner = QString::number(qHash(printable(name)))}));
        const auto book = must(notes::load("s"));
        QCOMPARE(book->notes().size(), names.size());
        for (const std::string& name : names)
            QCOMPARE(book->about(3, name).owner, std::to_string(qHash(printable(name))));
        QVERIFY(book->about(3, "axb") == NoteView());

        for (int round = 0; round < 5000; ++round) {
            const Charset charset = round % 2 == 0 ? Charset::Utf8 : Charset::Gb18030;
            const NoteTarget key = NoteTarget::ofKey({1, randomBytes(random)});
            const NoteTarget pattern = NoteTarget::ofPattern(randomBytes(random) + '*' + randomBytes(random));
            QVERIFY(NoteTarget::fromText(key.text(charset), 1, charset) == key);
            QVERIFY(NoteTarget::fromText(u' ' + pattern.text(charset) + "\r\n", 1, charset) == pattern);
        }
    }

    void aChangeKeepsTheRestAndHasLimits()
    {
        QVERIFY(must(notes::load("s"))->notes().empty());
        QVERIFY(!QFile::exists(Database::path()));
        must(notes::change("s", target("k"), {.owner = " 支付\r\n team\x01", .accepted = true}));
        const Note both{"支付 team", "", "'; --", true};
        QVERIFY(must(notes::change("s", target("k"), {.text = "'; --"})) == both);
        KC_VERIFY_MENTIONS(notes::change("s", target("k"), {.text = QString(2001, u'x')}).error().message, "2,000");
        KC_VERIFY_MENTIONS(notes::change("s", target(QString(4097, u'k')), {.text = "x"}).error().message, "4,096");
        QVERIFY(must(notes::load("s"))->on(target("k")) == both);
        QVERIFY(must(notes::load("other"))->notes().empty());

        must(must(Database::open())
                 ->run("WITH RECURSIVE n(i) AS (SELECT 2 UNION SELECT i + 1 FROM n WHERE i < 10000) "
                       "INSERT INTO notes SELECT 's', 0, i, 'o', '', '', 0 FROM n"));
        KC_VERIFY_MENTIONS(notes::change("s", target("more"), {.text = "x"}).error().message, "10,000");
        must(notes::change("s", target("k"), {.text = "still editable"}));
        must(notes::change("s", target("k"), NoteChange::removal()));
        QCOMPARE(must(notes::load("s"))->notes().size(), 9999U);
    }

    void notesGoByWhereAConnectionLeads()
    {
        const auto scope = [](const QString& url, const QString& ssh = {}) {
            return must(notes::scopeOf({.url = url, .sshHost = ssh}));
        };
        QCOMPARE(scope(" rediss://me:hunter2@LocalHost/3 "), scope("127.0.0.1:6379"));
        QCOMPARE(scope("redis+sentinel://a,b/shop"), scope("redis+sentinel://b,a/shop"));
        QCOMPARE(scope("h", "me@bastion"), scope("h", "you@bastion"));
        QCOMPARE((QSet{scope("h"), scope("h:1"), scope("h", "bastion"), scope("unix:///h"),
                       scope("redis+sentinel://h/a"), scope("redis+sentinel://h/b")})
                     .size(),
                 6);

        must(notes::change(scope("old"), target("k"), {.owner = "me"}));
        Profile profile{.name = "Shop", .url = "old"};
        must(connections::save(profile));
        profile.url = "new";
        must(connections::save(profile));
        QCOMPARE(must(notes::load(scope("new")))->on(target("k")).owner, "me");
    }

    void aVersionOneStoreGainsNotes()
    {
        Profile profile{.name = "Shop", .url = "redis://h:1", .writable = true};
        must(connections::save(profile));
        {
            const auto database = must(Database::open());
            must(database->run("DROP TABLE notes"));
            must(database->run("PRAGMA user_version = 1"));
        }
        must(notes::change("s", target("k"), {.owner = "me"}));
        QCOMPARE(must(notes::load("s"))->notes().size(), 1U);
        QVERIFY(must(connections::list()) == std::vector{profile});
        QCOMPARE(must(must(Database::open())->run("PRAGMA user_version"))[0]["user_version"].toInt(), 2);
    }

    void foldedKeysHaveNotesAndLimitedSelections()
    {
        Ledger ledger(Ledger::LeastBudget);
        fillTeams(ledger, 300'000);
        for (const char* name : {"few:1", "few:2", "few:2:other"})
            ledger.access().put(0, name, sized(1));
        const KeySnapshot keys = ledger.snapshot();
        QVERIFY(keys->spill());
        const KeyContext context{.notes = bookOf({{target("team7:*"), {.owner = "seven"}}})};
        const auto view = runQuery(keys, {{.owner = "seven"}}, context);
        QVERIFY(view->rows.size() < 300);
        QCOMPARE(exported(*view).size(), 300);
        QCOMPARE(exported(*runQuery(keys, {{.priority = P3}})).size(), 3);
        QCOMPARE(must(selectRows(*runQuery(keys, {{.priority = P3}}))).size(), 3U);

        const auto tree = PatternTree::build(keys);
        const auto select = [&](size_t family) {
            return selectPattern(*keys, tree->filter(tree->heaviestFamilies(2).at(family)), JobControl());
        };
        KC_VERIFY_MENTIONS(select(0).error().message, "100,000");
        QCOMPARE(std::set(std::from_range, must(select(1))), (std::set<KeyRef>{{0, "few:1"}, {0, "few:2"}}));
    }

    // tests/bench/worklist.py runs this on ten million keys, and reads what it prints.
    void aLargeLedgerWithManyNotes()
    {
        const int64_t count = std::max(100'000, qEnvironmentVariableIntValue("KEYCLEAVE_BENCH_KEYS"));
        Ledger ledger(16 * GiB);
        fillTeams(ledger, count);
        const double before = memoryBytes("VmRSS:");
        NoteBook::Notes notes;
        ActivitySources sources;
        for (int team = 0; team < 1000; ++team) {
            notes[target(QString("team%1:*:cart").arg(team))] = {.owner = std::to_string(team)};
            sources.heat.keys.push_back({{0, std::format("team{0}:{0}:cart", team)}, 2000});
        }
        sources.heat.allCalls = 2e6;
        const auto [keys, activities] = sources.joinTo(ledger);
        const KeyContext context{activities, bookOf(std::move(notes))};
        qInfo("measured: 1,000 hot keys and 1,000 patterns add %.1f MiB", (memoryBytes("VmRSS:") - before) / MiB);

        const auto timed = [&](const char* what, const KeyQuery& query, const KeyContext& known) {
            const TimePoint start = now();
            const auto view = runQuery(keys, query, known);
            qInfo("measured: %s: %.2f s", what, since(start).count());
            if (query == KeyQuery()) {
                const TimePoint sorted = now();
                ExportFile file = must(ExportFile::open("/dev/null"));
                must(exportLedger(file, ExportFormat::Csv, *view, {}, JobControl()));
                qInfo("measured: and its CSV: %.2f s", since(sorted).count());
            }
            return view->shown.keys;
        };
        QCOMPARE(timed("sort by size, without them", {}, {}), count);
        QCOMPARE(timed("sort by size", {}, context), count);
        QCOMPARE(timed("sort by priority", {.sortColumn = KeyColumn::Priority}, context), count);
        QCOMPARE(timed("sort by owner", {.sortColumn = KeyColumn::Owner}, context), count);
        QCOMPARE(timed("filter by priority", {{.priority = P1, .accepted = false}}, context), 1000);
        QCOMPARE(timed("filter by owner", {{.owner = "7"}}, context), count / 1000);
    }
};

QTEST_GUILESS_MAIN(WorkListTest)
#include "tst_worklist.moc"
