#include "core/keys/keyquery.h"
#include "core/keys/ledger.h"
#include "tests/support/fixtures.h"

#include <QUuid>

using namespace kc;
using namespace kc::test;

namespace {

KeyFacts sized(int64_t bytes, KeyType type = KeyType::String, int64_t length = NotKnown)
{
    return {bytes, length, NoExpiry, type, Accuracy::Exact};
}

std::string word(std::mt19937& random)
{
    std::string letters(7, ' ');
    std::ranges::generate(letters, [&] { return static_cast<char>('g' + random() % 20); });
    return letters;
}

std::string folded(std::string_view name)
{
    std::string pattern;
    std::string buffer;
    for (Segments segments(name); !segments.atEnd();) {
        const std::string_view segment = segments.next();
        pattern += foldIds(segment, segments.separator().size(), buffer);
    }
    return pattern;
}

std::map<std::string, int64_t> familiesOf(const PatternTree& tree)
{
    std::map<std::string, int64_t> families;
    for (const PatternId id : tree.heaviestFamilies(1000))
        families[tree.node(id).pattern] = tree.node(id).own.keys;
    return families;
}

KeySnapshot randomKeys(std::mt19937& random, int count)
{
    Ledger ledger;
    for (int i = 0; i < count; ++i) {
        const std::string name = std::string(random() % 3 * 14, 'p') + randomBytes(random, 4);
        const auto figure = [&] {
            return random() % 5 == 0 ? NotKnown : static_cast<int64_t>(random() >> (random() % 32)) / 2;
        };
        ledger.access().put(static_cast<int>(random() % 3), name,
                            {figure(), figure(), random() % 3 == 0 ? NoExpiry : figure(),
                             static_cast<KeyType>(random() % 7), Accuracy::Exact, random() % 50 == 0});
    }
    return ledger.snapshot();
}

} // namespace

class KeysTest : public QObject {
    Q_OBJECT
private slots:
    void aKeyIsListedOncePerDatabase()
    {
        Ledger ledger;
        const std::string huge(MiB, 'n');
        for (int round = 0; round < 2; ++round) {
            for (const std::string& name : {std::string("a"), std::string(), huge}) {
                ledger.access().put(0, name, sized(1));
                ledger.access().put(9, name, sized(2));
            }
        }
        const KeySnapshot keys = ledger.snapshot();
        QCOMPARE(keys->size(), 6U);
        QVERIFY(keys->name(2).empty() && keys->name(4) == huge);
        QCOMPARE(ledger.access().find(9, ""), 3U);
    }

    void aSnapshotNeverChanges()
    {
        Ledger ledger;
        for (int i = 0; i < 20'000; ++i)
            ledger.access().put(0, std::to_string(i), sized(i));
        const KeySnapshot before = ledger.snapshot();
        for (int i = 0; i < 40'000; ++i)
            ledger.access().put(0, std::to_string(i), sized(7));
        QCOMPARE(before->size(), 20'000U);
        for (KeyId id = 0; id < before->size(); ++id)
            QVERIFY(before->facts(id).bytes == id && before->name(id) == std::to_string(id));
        QCOMPARE(ledger.snapshot()->facts(5).bytes, 7);
    }

    void thresholdsAreExclusive()
    {
        Thresholds limits;
        QCOMPARE(limits.severity(sized(MiB)), Severity::None);
        QCOMPARE(limits.severity(sized(MiB + 1)), Severity::Big);
        QCOMPARE(limits.severity(sized(100 * MiB + 1)), Severity::Severe);
        QCOMPARE(limits.severity(sized(1, KeyType::Hash, 5000)), Severity::None);
        QCOMPARE(limits.severity(sized(1, KeyType::Hash, 5001)), Severity::Big);
        QCOMPARE(limits.severity(sized(1, KeyType::Set, 5001)), Severity::None);
        QCOMPARE(limits.severity(sized(1, KeyType::Stream, 100'001)), Severity::Severe);
        QCOMPARE(limits.severity(sized(200'000, KeyType::String, 150'000)), Severity::None);
        limits.strict = true;
        QCOMPARE(limits.severity(sized(12'400, KeyType::String, 10'241)), Severity::Big);
        QCOMPARE(limits.severity(sized(12'400, KeyType::String, 10'240)), Severity::None);
        QVERIFY(limits.isHot(1667, 1e6) && limits.isHot(100, 999) && !limits.isHot(99, 100)
                && !limits.isHot(100, 1000));
    }

    void idsFoldByTheirShape()
    {
        const std::pair<const char*, const char*> cases[] = {
            {"user:42:profile", "user:*:profile"},
            {"session:0b6f2c1e-aaaa-4bcd-9def-abcdefabcdef", "session:*"},
            {"{user:42}:cart", "{user:*}:cart"},
            {"stats:2027-01-04:hits", "stats:*:hits"},
            {"limit:10.0.0.1", "limit:*"},
            {"login:ann@example.com", "login:*"},
            {"cache::page/5d41402abc4b2a76", "cache::page/*"},
            {"user_42_cart", "user_*_cart"},
            {"item77", "item*"},
            {"token:aZ3kQ9xLm2", "token:*"},
            {"feed:i18n:facade", "feed:i18n:facade"},
            {"", ""},
        };
        for (const auto& [name, pattern] : cases)
            QCOMPARE(fromUtf8(folded(name)), pattern);
    }

    void patternTotalsCoverEveryKey()
    {
        std::mt19937 random(3);
        Ledger ledger;
        for (int i = 0; i < 300'000; ++i) {
            ledger.access().put(0, "a:" + std::to_string(i), sized(10));
            if (i % 3 == 0) {
                ledger.access().put(0, "s:" + QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString(),
                                    sized(20));
                ledger.access().put(
                    0, "by-name:" + word(random) + std::string(static_cast<size_t>(i % 4), 'z') + ":inbox", sized(5));
            }
        }
        ledger.access().put(0, "rare:v2:x1", sized(1));
        ledger.access().put(0, "rare:v2:x2", sized(1));
        const auto tree = PatternTree::build(ledger.snapshot());
        const int64_t named = ledger.snapshot()->size() - 400'002;
        QCOMPARE(familiesOf(*tree),
                 (std::map<std::string, int64_t>{
                     {"a:*", 300'000}, {"s:*", 100'000}, {"by-name:*:inbox", named}, {"rare:v2:x*", 2}}));
    }

    void aHeavyKeyKeepsItsNameInACrowd()
    {
        std::mt19937 random(4);
        Ledger ledger;
        for (int i = 0; i < 200'000; ++i)
            ledger.access().put(0, i == 777 ? "giant" : word(random), sized(i == 777 ? GiB : 50));
        const auto tree = PatternTree::build(ledger.snapshot());
        const auto& top = tree->node(RootPattern).children;
        QCOMPARE(top.size(), 2U);
        QCOMPARE(tree->node(top[0]).pattern, "giant");
        QCOMPARE(tree->node(top[1]).pattern, "*");
    }

    void aPatternFiltersToExactlyItsKeys()
    {
        std::mt19937 random(5);
        const KeySnapshot keys = randomKeys(random, 30'000);
        const auto tree = PatternTree::build(keys);
        QCOMPARE(tree->node(RootPattern).total, Totals::of(*keys, {}).all);
        std::vector<PatternId> pending{RootPattern};
        for (size_t next = 0; next < pending.size() && next < 150; ++next) {
            const PatternTree::Node& node = tree->node(pending[next]);
            QCOMPARE(runQuery(keys, {.filter = {.pattern = tree->filter(pending[next])}})->shown, node.total);
            Tally parts = node.own;
            for (const PatternId child : node.children)
                parts += tree->node(child).total;
            QCOMPARE(parts, node.total);
            pending.insert(pending.end(), node.children.begin(),
                           node.children.begin() + std::min<ptrdiff_t>(12, std::ssize(node.children)));
        }
    }

    void sortingAgreesWithPlainComparison()
    {
        std::mt19937 random(6);
        for (const int count : {0, 1, 300, 900'000}) {
            const KeySnapshot keys = randomKeys(random, count);
            for (const bool descending : {false, true}) {
                const auto isSorted = [&](KeyColumn column, const auto& valueOf, const auto& isKnown) {
                    const auto view = runQuery(keys, {.sortColumn = column, .descending = descending});
                    return view->shown == Totals::of(*keys, {}).all
                        && std::ranges::is_sorted(view->rows, [&](KeyId a, KeyId b) {
                               if (!isKnown(valueOf(a)) || !isKnown(valueOf(b)))
                                   return isKnown(valueOf(a));
                               return descending ? valueOf(b) < valueOf(a) : valueOf(a) < valueOf(b);
                           });
                };
                const auto always = [](const auto&) { return true; };
                const auto known = [](int64_t value) { return value != NotKnown; };
                QVERIFY(isSorted(KeyColumn::Name, [&](KeyId id) { return keys->name(id); }, always));
                QVERIFY(isSorted(KeyColumn::Database, [&](KeyId id) { return keys->database(id); }, always));
                QVERIFY(isSorted(
                    KeyColumn::Type, [&](KeyId id) { return typeName(keys->facts(id).type); },
                    [](std::string_view type) { return !type.empty(); }));
                QVERIFY(isSorted(KeyColumn::Bytes, [&](KeyId id) { return keys->facts(id).bytes; }, known));
                QVERIFY(isSorted(KeyColumn::Length, [&](KeyId id) { return keys->facts(id).length; }, known));
                QVERIFY(isSorted(
                    KeyColumn::Ttl,
                    [&](KeyId id) { return keys->facts(id).ttlMs == NoExpiry ? INT64_MAX : keys->facts(id).ttlMs; },
                    known));
                QVERIFY(isSorted(
                    KeyColumn::Severity, [&](KeyId id) { return Thresholds().severity(keys->facts(id)); }, always));
            }
        }
    }

    void filtersCombine()
    {
        Ledger ledger;
        ledger.access().put(0, "User:1:Cart", sized(2 * MiB, KeyType::Hash));
        ledger.access().put(0, "user:2:cart", sized(100, KeyType::Hash));
        ledger.access().put(0, "cart:user", sized(200 * MiB));
        const auto rows = [&](const KeyFilter& filter) { return runQuery(ledger.snapshot(), {filter})->rows; };
        QCOMPARE(rows({.text = "CART"}), (std::vector<KeyId>{2, 0, 1}));
        QCOMPARE(rows({.text = "user:*:cart"}), (std::vector<KeyId>{0, 1}));
        QCOMPARE(rows({.family = KeyType::Hash, .minBytes = 101}), (std::vector<KeyId>{0}));
        QCOMPARE(rows({.minSeverity = Severity::Severe}), (std::vector<KeyId>{2}));
        QCOMPARE(runQuery(ledger.snapshot(), {.sortColumn = KeyColumn::Calls},
                          {.activities = {{1, {.calls = 9.5}}, {0, {.calls = 0.5}}}})
                     ->rows,
                 (std::vector<KeyId>{1, 0, 2}));
    }
};

QTEST_GUILESS_MAIN(KeysTest)
#include "tst_keys.moc"
