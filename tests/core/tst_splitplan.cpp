#include "core/base/slot.h"
#include "core/movers/jsonobject.h"
#include "core/store/preferences.h"
#include "tests/core/splitrig.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QTemporaryDir>

using namespace kc;
using namespace kc::test;

namespace {

QString faultOf(const SplitPlan& plan)
{
    const Status checked = plan.check();
    return checked ? QString() : checked.error().message;
}

std::string randomOf(std::mt19937& random, std::string_view alphabet, size_t longest)
{
    std::string text(random() % (longest + 1), ' ');
    for (char& c : text)
        c = alphabet[random() % alphabet.size()];
    return text;
}

} // namespace

// Plans, routing and the journal, which need no server.
class SplitPlanTest : public QObject {
    Q_OBJECT

private slots:
    void routesAsZlibAndJavaDo()
    {
        SplitPlan plan = bucketsOf("k");
        plan.buckets = 99'991;
        QCOMPARE(Layout(plan).labelFor("123456789"), std::to_string(0xcbf43926U % 99'991));
        plan.bucketHash = BucketHash::JavaHashCode;
        plan.buckets = 10;
        QCOMPARE(Layout(plan).labelFor("polygenelubricants"), "2"); // Integer.MIN_VALUE
        QCOMPARE(Layout(plan).labelFor("😀"), "9");                 // 1772899
    }

    void findsThePeriod()
    {
        SplitPlan plan = planOf("k", KeyType::SortedSet, Strategy::Periods);
        std::mt19937 random(1);
        for (int i = 0; i < 2000; ++i) {
            const auto time = static_cast<qint64>(random());
            plan.utcOffsetMinutes = static_cast<int>(random() % 600);
            const QDateTime local = QDateTime::fromSecsSinceEpoch(time, Qt::OffsetFromUTC, plan.utcOffsetMinutes * 60);
            QCOMPARE(Layout(plan).labelFor("m", static_cast<double>(time)), local.toString("yyyy-MM-dd").toStdString());
        }
        QCOMPARE(Layout(plan).labelFor("m", -INFINITY), "1970-01-01");
        QCOMPARE(Layout(plan).labelFor("m", INFINITY), "9999-12-31");

        const Layout items(planOf("k", KeyType::List, Strategy::Periods));
        QCOMPARE(items.labelFor("{\"at\": \"2031-05-06T07:00\"}"), "2031-05-06");
        QCOMPARE(items.labelFor("id=3 at=86400"), "1970-01-02");
        QCOMPARE(items.labelFor("at"), "undated");
        QCOMPARE(items.labelFor("at=12345678901234567890"), "undated");
    }

    void patternsOverlapOnlyIfANameMatchesBoth()
    {
        std::vector<std::string> names{""};
        for (size_t i = 0; names[i].size() < 8; ++i)
            names.insert(names.end(), {names[i] + 'a', names[i] + 'b'});
        std::mt19937 random(2);
        for (int i = 0; i < 500; ++i) {
            const std::string a = randomOf(random, "ab*", 4);
            const std::string b = randomOf(random, "ab*", 4);
            const QRegularExpression expected(u'^' + QString::fromStdString(a).replace("*", ".*") + u'$');
            bool isShared = false;
            for (const std::string& name : names) {
                QCOMPARE(matchesPattern(a, name), expected.match(QString::fromStdString(name)).hasMatch());
                isShared = isShared || (matchesPattern(a, name) && matchesPattern(b, name));
            }
            QCOMPARE(patternsOverlap(a, b), isShared);
        }
    }

    void keepsAnyKeysCompanionsInItsSlot()
    {
        std::mt19937 random(3);
        for (int i = 0; i < 3000; ++i) {
            SplitPlan plan = bucketsOf(i % 2 == 0 ? randomBytes(random) : randomOf(random, "a{}:<>", 6));
            plan.nameTemplate = oneSlotTemplate(plan);
            QCOMPARE(slotOf(markerKey(plan)), slotOf(plan.source));
            QCOMPARE(slotOf(Layout(plan).partKey(plan.source, "{x}")), slotOf(plan.source));
        }
    }

    void findsAFamilysSourceFromAnyPart()
    {
        std::mt19937 random(4);
        for (const char* names : {"<key>:<part>", "u:{<id>}:<part>", "p<part>:x<id>y", "{<key>}:<part>:z"}) {
            SplitPlan plan = bucketsOf("user:*:all");
            plan.isFamily = true;
            plan.nameTemplate = names;
            QCOMPARE(faultOf(plan), "");
            const Layout layout(plan);
            for (int i = 0; i < 500; ++i) {
                const std::string source = layout.sourceWithId('7' + randomOf(random, "ab*<>{}\xff", 5));
                const std::string part = layout.partKey(source, layout.labelFor(randomBytes(random)));
                QCOMPARE(layout.sourceOfPart(part), source);
                QVERIFY(part.starts_with(layout.commonPrefix()) && source.starts_with(layout.commonPrefix()));
                QVERIFY(!layout.sourceOfPart(source) && !layout.sourceOfPart(layout.partKey(source, "8")));
            }
        }
    }

    void refusesABadPlan()
    {
        const auto with = [](const std::function<void(SplitPlan&)>& change) {
            SplitPlan plan = bucketsOf("k:1");
            change(plan);
            return faultOf(plan);
        };
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.buckets = 0; }), "buckets");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.buckets = INT64_MAX; }), "100,000");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.nameTemplate = "<key>:x"; }), "collide");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.nameTemplate = "<key>"; }), "names the source");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.nameTemplate = "k:<part>"; }), "names a source");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.type = KeyType::Stream; }), "consumer groups");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.type = typeFromName("ReJSON-RL"); }), "module");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) { plan.strategy = Strategy::Pages; }), "does not fit");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) {
                               plan.strategy = Strategy::Groups;
                               plan.groups.push_back({"ones", {"*1"}});
                           }),
                           "overlap");
        KC_VERIFY_MENTIONS(with([](SplitPlan& plan) {
                               plan.source = "k:*";
                               plan.isFamily = true;
                               plan.nameTemplate = "x:<id><part>";
                           }),
                           "collide");
    }

    void readsWhatPeopleType()
    {
        QCOMPARE(must(parseMilliseconds(" 1.5 H ")), 5'400'000);
        QCOMPARE(must(parseMilliseconds("90")), 90'000);
        QVERIFY(!parseMilliseconds("") && !parseMilliseconds("-1s") && !parseMilliseconds("9999999999999d"));
        QCOMPARE(must(parseGroup(" prefs @ 7d = a , b_*,")), (Group{"prefs", {"a", "b_*"}, 604'800'000}));
        QCOMPARE(must(parseUtcOffset("UTC -05:30")), -330);
        QVERIFY(must(OffPeak::parse("23:00 - 5:30")).contains(10));
        std::mt19937 random(5);
        for (int i = 0; i < 2000; ++i) {
            const std::vector<std::string> patterns{randomBytes(random) + 'x', " ," + randomBytes(random)};
            QCOMPARE(parsePatterns(patternsText(patterns)), patterns);
            const std::vector<double> bounds{std::ldexp(static_cast<double>(random()), i % 200 - 100)};
            QCOMPARE(must(parseBounds(boundsText(bounds))), bounds);
            QCOMPARE(must(parseMilliseconds(millisecondsText(i * int64_t{250}))), i * int64_t{250});
        }
    }

    void cutsJsonAtItsProperties()
    {
        std::mt19937 random(6);
        for (int i = 0; i < 2000; ++i) {
            QJsonObject object;
            const auto text = [&] { return QString::fromStdString(randomOf(random, "a\"\\,:{}[ \n", 5)); };
            for (auto count = random() % 5; count > 0; --count)
                object[text()] = random() % 2 == 0 ? QJsonValue(text()) : QJsonArray{QJsonObject{{text(), 1.5}}, true};
            const auto form = i % 2 == 0 ? QJsonDocument::Compact : QJsonDocument::Indented;
            const std::string json = QJsonDocument(object).toJson(form).toStdString();
            QJsonObject rebuilt;
            for (const auto& [name, value] : must(parseJsonObject(json)))
                rebuilt[QString::fromStdString(name)] =
                    QJsonDocument::fromJson(('[' + std::string(value) + ']').c_str())[0];
            QCOMPARE(rebuilt, object);
            QVERIFY(!parseJsonObject(json.substr(0, random() % json.rfind('}'))));
        }
        for (const std::string& bad : {std::string("[1]"), std::string("{\"a\":1,\"a\":2}"), std::string("{}\0x", 4),
                                       std::string("{\"a\":\"\xff\"}"), std::string(1'000'000, '[')})
            QVERIFY(!parseJsonObject(bad));
    }

    void aJobReadsBackWhole()
    {
        std::mt19937 random(7);
        for (int i = 0; i < 300; ++i) {
            JobRecord job{.id = "0123456789ab",
                          .plan = planOf(randomBytes(random), KeyType::Hash, Strategy::Groups),
                          .limits = {.memoryLimit = 5, .offPeak = OffPeak{3, 700}},
                          .connection = {.name = "shop", .url = "redis://example.org"},
                          .state = {.phase = static_cast<Phase>(i % 11), .keptSources = {randomBytes(random)}}};
            job.plan.groups.push_back({'g' + randomBytes(random), {'z' + randomBytes(random)}, 5});
            const JobRecord read =
                must(JobRecord::fromJson(QJsonDocument::fromJson(QJsonDocument(job.toJson()).toJson()).object()));
            QVERIFY(read.plan == job.plan && read.limits == job.limits && read.state == job.state);
            QVERIFY(read.connection == job.connection);
        }
    }

    void keepsSecretsAndPathsOutOfAnExport()
    {
        const JobRecord job = must(
            createJob({.plan = bucketsOf("k")}, {.url = "redis://:hunter2@example.org", .passwordFile = "/secret"}));
        const QString path = dataDirectory() + "/jobs/" + job.id + ".json";
        QVERIFY(!readFile(path).contains("hunter2"));
        QVERIFY(!(QFile::permissions(path) & (QFile::ReadGroup | QFile::ReadOther)));
        const QByteArray exported = must(journal::exportJob(job.id.left(6).toUpper()));
        QVERIFY(!exported.contains("/secret"));

        const QTemporaryDir folder;
        const auto import = [&](const QByteArray& bytes) {
            QFile file(folder.filePath("job.json"));
            static_cast<void>(file.open(QIODevice::WriteOnly) && file.write(bytes) > 0 && file.flush());
            return journal::importJob(file.fileName());
        };
        must(journal::forget(job.id));
        KC_VERIFY_MENTIONS(import(QByteArray(exported).replace("\"version\": 1", "\"version\": 2")).error().message,
                           "later");
        KC_VERIFY_MENTIONS(import(QByteArray(exported).replace(job.id.toLatin1(), "../../x")).error().message, "id");
        KC_VERIFY_MENTIONS(import(exported.left(200)).error().message, "not JSON");
        QCOMPARE(must(import("\xef\xbb\xbf" + QByteArray(exported).replace("\n", "\r\n"))).plan, job.plan);
    }
};

QTEST_GUILESS_MAIN(SplitPlanTest)
#include "tst_splitplan.moc"
