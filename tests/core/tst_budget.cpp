#include "core/report/exports.h"
#include "tests/cli/runcli.h"

using namespace kc;
using namespace kc::test;

namespace {

constexpr int64_t TinyBudget = 600 * KiB;

std::map<KeyRef, int64_t> everyKeyOf(const KeyTable& keys)
{
    std::map<KeyRef, int64_t> all;
    must(forEachPart(keys, [&](const KeyTable& part) -> Status {
        for (KeyId id = 0; id < part.size(); ++id) {
            if (!part.facts(id).gone && !all.emplace(part.listed(id).ref, part.facts(id).bytes).second)
                return fail(Error::Kind::Other, "a key came twice");
        }
        return {};
    }));
    return all;
}

} // namespace

class BudgetTest : public QObject {
    Q_OBJECT
private slots:
    void aFoldedLedgerAgreesWithAWholeOne()
    {
        std::mt19937 random(8);
        Ledger folded(2 * TinyBudget);
        Ledger whole;
        for (SourceId pass = 0; pass < 2; ++pass) {
            for (int i = 0; i < 60'000; ++i) {
                const auto number = static_cast<int64_t>(random() % 50'000);
                const std::string name =
                    number % 7 == 0 ? randomBytes(random) : "user:" + std::to_string(number) + ":cart";
                const auto hash = static_cast<int64_t>(slotOf(name));
                const KeyFacts facts{hash % 1000 == 0 ? 2 * MiB : 50 + hash % 90, hash % 3000 == 1 ? 20'000 : 1,
                                     NoExpiry, KeyType::Set, Accuracy::Exact};
                for (Ledger* ledger : {&folded, &whole})
                    ledger->access().put(static_cast<int>(number % 2), name, facts, pass);
            }
        }
        for (Ledger* ledger : {&folded, &whole})
            ledger->access().dropOlder(SlotSet().set() >> 9000, 1);

        const KeySnapshot keys = folded.snapshot();
        QVERIFY(keys->spill() && keys->size() > 500 && keys->size() < 4000);
        QVERIFY(everyKeyOf(*keys) == everyKeyOf(*whole.snapshot()));
        const Totals totals = Totals::of(*keys, {});
        QCOMPARE(totals.all, Totals::of(*whole.snapshot(), {}).all);
        QCOMPARE(runQuery(keys, {{.minSeverity = Severity::Big}})->shown.keys, totals.overThreshold());
        const auto cartsOf = [](const KeySnapshot& snapshot) {
            const auto tree = PatternTree::build(snapshot);
            const PatternTree::Node& heaviest = tree->node(tree->heaviestFamilies(1).at(0));
            return std::pair(heaviest.pattern, heaviest.own);
        };
        QCOMPARE(cartsOf(keys).first, "user:*:cart");
        QVERIFY(cartsOf(keys) == cartsOf(whole.snapshot()));

        const QTemporaryDir folder;
        const KeyQuery query{{.text = "7:cart"}};
        ExportFile file = must(ExportFile::open(folder.filePath("k.csv")));
        must(exportLedger(file, ExportFormat::Csv, *runQuery(keys, query), {}, JobControl()));
        QCOMPARE(readCsv(readFile(folder.filePath("k.csv"))).size(), runQuery(whole.snapshot(), query)->shown.keys);
    }

    void bigKeysStayListedPastTheBudget()
    {
        Ledger ledger(TinyBudget);
        for (int i = 0; i < 40'000; ++i)
            ledger.access().put(0, std::to_string(i), {i % 2 == 0 ? 2 * MiB : 50});
        QCOMPARE(runQuery(ledger.snapshot(), {{.minSeverity = Severity::Big}})->shown.keys, 20'000);
        QCOMPARE(Totals::of(*ledger.snapshot(), {}).all.keys, 40'000);
    }

    void aScanPastItsBudgetHasEveryTotalAndRow()
    {
        TestServer server;
        fillMixed(server, 200'000);
        addHashWithHiddenWeight(server, "big");
        const ScanResult folded = runScan(server.endpoint(), {.memoryBudget = TinyBudget});
        QVERIFY(folded.progress.isComplete() && folded.rows < 3000);
        KC_VERIFY_MENTIONS(folded.progress.notes.join(u' '), "memory budget");
        QCOMPARE(folded["big"].length, 301);
        const Totals totals = Totals::of(*folded.table, {});
        const Totals expected = Totals::of(*runScan(server.endpoint()).table, {});
        QVERIFY(totals.byType == expected.byType && totals.byTtl == expected.byTtl);

        const CliRun run = runCli({"scan", server.url(), "--memory", "16 MB", "--csv", "-"});
        KC_VERIFY_MENTIONS(run.messages, "memory budget");
        const QByteArrayList lines = run.output.trimmed().split('\n');
        QCOMPARE(QSet(lines.begin(), lines.end()).size(), 200'002);
        QCOMPARE(lines.size(), 200'002);
        QVERIFY(lines[1].startsWith("0,big,hash,"));
    }

    void aSpillThatCannotBeWrittenEndsTheScan()
    {
        TestServer server;
        fillMixed(server, 50'000);
        const QByteArray usual = qgetenv("TMPDIR");
        qputenv("TMPDIR", "/dev/null/nowhere");
        const ScanResult result = runScan(server.endpoint(), {.memoryBudget = TinyBudget});
        usual.isEmpty() ? qunsetenv("TMPDIR") : qputenv("TMPDIR", usual);
        KC_VERIFY_MENTIONS(result.error(), "cannot be kept in");
        KC_VERIFY_NEAR(Totals::of(*result.table, {}).all.keys, result.progress.coverage * 50'000, 0.05);
    }
};

QTEST_GUILESS_MAIN(BudgetTest)
#include "tst_budget.moc"
