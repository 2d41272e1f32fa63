#include "core/base/text.h"
#include "tests/facade/cases.h"
#include "tests/facade/jobs.h"
#include "tests/facade/toolchain.h"
#include "tests/support/fixtures.h"

#include <QRegularExpression>

#include <list>
#include <set>

using namespace kc;
using namespace kc::test;

Q_DECLARE_METATYPE(kc::Language)

namespace {

using Calls = std::function<QStringList(int writer)>;

QStringList repeated(int count, const std::function<QStringList(int)>& calls)
{
    QStringList all;
    for (int i = 0; i < count; ++i)
        all << calls(i);
    return all;
}

// Lets every facade's reading of the marker grow old.
void outwaitCache(const Subject& subject)
{
    QTest::qSleep(static_cast<int>(subject.plan().deadlineMs / 4 + 20));
}

std::string randomElement(std::mt19937& random, const SplitPlan& plan)
{
    static const std::vector<std::string> pieces{"name",
                                                 "pref_",
                                                 "ph",
                                                 "n",
                                                 "e",
                                                 "a",
                                                 "b",
                                                 "user:",
                                                 "\xff",
                                                 "\xef\xbb\xbf",
                                                 "\xed\xa0\x80",
                                                 "\xc0\x80",
                                                 "\xf0\x9f\x94\x91",
                                                 "\xf4\x90\x80\x80",
                                                 "\xef\xbf\xbd",
                                                 "\xe4\xb8",
                                                 "\xe4\xb8\xad",
                                                 "polygenelubricants",
                                                 "\n"};
    static const std::vector<std::string> times{" ",          "\":",   "=", "2024-02-30", "2024-1",
                                                "1709251199", "99999", "0", "-",          "\xd9\xa3"};
    const bool isList = plan.type == KeyType::List;
    const std::vector<std::string>& from = isList ? times : pieces;
    std::string element = random() % 4 == 0 ? randomBytes(random) : "";
    if (isList && random() % 8 != 0)
        element += plan.timeAfter;
    for (auto count = random() % 4; count > 0; --count)
        element += from[random() % from.size()];
    return element;
}

double randomScore(std::mt19937& random, const SplitPlan& plan)
{
    std::vector<double> edges{0, 19'800, 1'700'026'200, 1'709'251'200'000, 253'402'300'800, 1e308, INFINITY, -INFINITY};
    edges.insert(edges.end(), plan.bounds.begin(), plan.bounds.end());
    const double edge = edges[random() % edges.size()];
    const std::array scores{edge, -edge, std::nextafter(edge, -INFINITY), std::nextafter(edge, INFINITY),
                            std::uniform_real_distribution(0.0, 3e11)(random)};
    return scores.at(random() % scores.size());
}

} // namespace

// Drivers take a while to build, so these tests share them, and those that gain from it use every server at once.
class FacadeTest : public QObject {
    Q_OBJECT

    TestServer& server() { return m_servers.front(); }
    Driver& anyDriver() { return *m_drivers.front(); }

    void inEveryLanguage(const Subject& subject, const QStringList& lines)
    {
        for (const auto& driver : m_drivers) {
            for (const QString& line : lines)
                runCase(*driver, subject, line);
        }
    }

    // Each language reads what was there before it, and starts afresh.
    void runCases(const Subject& subject, bool isFilled)
    {
        for (const auto& driver : m_drivers) {
            if (std::exchange(isFilled, true))
                runBlock(*driver, subject, "read");
            runBlock(*driver, subject, "change");
        }
        runBlock(anyDriver(), subject, "read");
    }

    // The answers of each driver, all of which work at the same time. None may be an error.
    std::vector<QStringList> together(const Subject& subject, const Calls& calls)
    {
        std::vector<QStringList> lists;
        for (int writer = 0; writer < writers(); ++writer)
            lists.push_back(calls(writer));
        for (qsizetype at = 0; at < lists.front().size(); ++at) {
            for (size_t writer = 0; writer < lists.size(); ++writer)
                m_drivers[writer]->send(subject, lists[writer][at]);
        }
        for (size_t writer = 0; writer < lists.size(); ++writer) {
            for (QString& line : lists[writer])
                line = m_drivers[writer]->receive();
        }
        for (const QStringList& answers : lists) {
            if (const QStringList errors = answers.filter(QRegularExpression("^!")); !errors.isEmpty())
                throw std::runtime_error((subject.name() + ": " + errors.front()).toStdString());
        }
        return lists;
    }

    int writers() const { return static_cast<int>(m_drivers.size()); }

    // Takes the subjects through a split and a rollback. The live ones are written all the while.
    void splitAndRollBack(const std::vector<Subject>& subjects, const std::vector<Subject>& live)
    {
        int rounds = 0;
        const auto writeLive = [&] {
            for (const Subject& subject : live) {
                // The last two make a part and empty it.
                QStringList calls{"increment shared 1", "increment down -1", "increment brief 1000000",
                                  subject.plan().type == KeyType::Hash ? "delete brief" : "remove brief"};
                together(subject, [&](int) { return calls; });
            }
            ++rounds;
        };
        for (const Subject& subject : subjects)
            runCases(subject, false);
        writeLive();
        for (const Subject& subject : live)
            runCase(anyDriver(), subject, "expire 3600000");

        std::vector<Subject> all = subjects;
        all.insert(all.end(), live.begin(), live.end());
        const Jobs jobs(all);
        const auto run = [&](Step step) {
            jobs.run(step, writeLive);
            const QString total = QString::number(rounds * writers());
            for (const Subject& subject : live) {
                const QString read = subject.plan().type == KeyType::Hash ? "get" : "score";
                inEveryLanguage(subject, {read + " shared = " + total, read + " down = -" + total, "count = 2"});
                runCase(anyDriver(), subject, "ttl = 3600000");
            }
        };
        for (const Step step : {Step::Copy, Step::Switch, Step::Retire}) {
            if (step == Step::Switch) {
                jobs.copyAgainWhereQuiet();
                run(Step::Verify);
            }
            run(step);
            for (const Subject& subject : subjects)
                runCases(subject, true);
        }
        for (size_t at = 0; at < subjects.size(); ++at) {
            QCOMPARE(subjects[at].number({"EXISTS", subjects[at].source()}), 0);
            runBlock(*m_drivers[at % m_drivers.size()], subjects[at], "last");
        }
        run(Step::Rollback);
        for (const Subject& subject : subjects) {
            for (const auto& driver : m_drivers)
                runBlock(*driver, subject, "after");
            runBlock(anyDriver(), subject, "change");
            QCOMPARE(subject.number({"EXISTS", subject.source()}), 1);
            QVERIFY(subject.labels().empty());
        }
    }

    std::list<TestServer> m_servers;
    std::vector<std::unique_ptr<Driver>> m_drivers;

private slots:
    void initTestCase()
    {
        m_drivers = startDrivers();
        if (m_drivers.empty())
            QSKIP("No language has its toolchain; ./dev servers installs them.");
        for (const QString& program : serverPrograms())
            m_servers.emplace_back(QStringList(), program);
    }

    void cleanup()
    {
        for (TestServer& each : m_servers)
            each.call({"FLUSHALL"});
    }

    void cleanupTestCase() { m_drivers.clear(); }

    void languageIsTested_data()
    {
        QTest::addColumn<Language>("language");
        for (const Language language : {Language::Java, Language::Go, Language::Python, Language::TypeScript})
            QTest::newRow(qPrintable(languageName(language))) << language;
    }

    void languageIsTested()
    {
        QFETCH(Language, language);
        if (!hasToolchain(language))
            QSKIP("Every test leaves this language out; ./dev servers installs its toolchain.");
        QVERIFY(
            std::ranges::any_of(m_drivers, [&](const auto& each) { return each->name() == languageName(language); }));
    }

    void manualShowsTheAdaptersThatRun()
    {
        const QByteArray manual = readFile(KEYCLEAVE_DOCS "/application-code.md");
        for (const QString name : {"python/adapter.py", "go/adapter.go", "typescript/adapter.ts"})
            QVERIFY2(manual.contains(readFile(KEYCLEAVE_FACADE_TESTS "/" + name)), qPrintable(name));
    }

    // That the literals hold the right bytes is shown by the cases, which the same plan goes through.
    void hostileNamesStayInLiterals()
    {
        const QRegularExpression literal("\"([^\"\\\\]|\\\\x[0-9a-f]{2}|\\\\[0-7]{3})*\"");
        const auto skeleton = [&](SplitPlan plan, Language language) {
            plan.source.insert(0, std::string(60, 'k')); // all that goes into the file's name
            return QString(generateFacade(plan, language, FacadeForm::FollowsMarker).front().text).remove(literal);
        };
        const SplitPlan hostile = samples().at("hostile groups").plan;
        SplitPlan tame = hostile;
        tame.source = tame.nameTemplate = tame.groups.front().patterns.back() = tame.groups.back().name = "tame";
        for (const Language language : {Language::Java, Language::Go, Language::Python, Language::TypeScript}) {
            QCOMPARE(skeleton(hostile, language), skeleton(tame, language));
            const GeneratedFile file = generateFacade(hostile, language, FacadeForm::FollowsMarker).front();
            QVERIFY2(file.name.contains(QRegularExpression("^[A-Za-z]\\w*\\.[a-z]+$")), qPrintable(file.name));
            QVERIFY(!QString::fromLatin1(file.text).contains(QRegularExpression("[^\\t\\n -~]|\\\\u")));
        }
    }

    void routesAsKeycleaveDoes()
    {
        std::mt19937 random(7);
        for (const auto& [name, sample] : samples()) {
            must(sample.plan.check());
            const Subject subject(name, server());
            if (sample.plan.type == KeyType::String || sample.plan.strategy == Strategy::Pages)
                continue;
            std::vector<std::string> elements = awkwardNames();
            std::erase_if(elements, [](const std::string& element) { return element.size() > 1000; });
            for (const Group& group : sample.plan.groups)
                elements.insert(elements.end(), group.patterns.begin(), group.patterns.end());
            while (elements.size() < 400)
                elements.push_back(randomElement(random, sample.plan));
            QStringList calls;
            QStringList labels;
            for (const std::string& element : elements) {
                const double score = randomScore(random, sample.plan);
                calls << "label " + caseWord(element) + u' ' + QString::number(score, 'g', 17);
                labels << caseWord(subject.layout().labelFor(element, score));
            }
            for (const QStringList& answers : together(subject, [&](int) { return calls; })) {
                const qsizetype at = std::ranges::mismatch(answers, labels).in1 - answers.begin();
                QVERIFY2(at == answers.size(),
                         qPrintable(name + ": " + calls.value(at) + " gave " + answers.value(at)));
            }
        }
    }

    // A job passes through some of these states too quickly for the cases.
    void casesInEveryState()
    {
        for (const QString& name : everyStrategy()) {
            Subject subject(name, server());
            if (subject.plan().dualWrites) {
                subject.mark("dual");
                runCases(subject, false);
                for (const char* state : {"split", "parts"}) {
                    subject.mark(state);
                    runCases(subject, true);
                }
                subject.mark("none");
                runBlock(anyDriver(), subject, "read");
            }
            // Any command but EXISTS and UNLINK would fail on it, or replace it.
            subject.call({"UNLINK", subject.source()});
            subject.call({"XADD", subject.source(), "*", "a", "b"});
            subject.mark("done");
            runCases(subject, false);
            QCOMPARE(subject.number({"XLEN", subject.source()}), 1);
            QCOMPARE(subject.expiryOf(subject.source()), NoExpiry);
        }
    }

    void casesThroughASplitAndARollback()
    {
        std::vector<Subject> subjects;
        std::vector<Subject> live;
        for (TestServer& each : m_servers) {
            for (const QString& name : everyStrategy())
                subjects.emplace_back(name, each);
            live.emplace_back("live hash", each);
            live.emplace_back("live ranges", each);
        }
        // Without dual writes, the parts are spread over its nodes.
        TestCluster cluster(LocalServer::findProgram(), false);
        for (const QString& name : everyStrategy()) {
            if (!samples().at(name).plan.isFamily)
                subjects.emplace_back(name, cluster);
        }
        live.emplace_back("live ranges", cluster);
        const Subject spread("hash buckets", cluster);
        std::set<size_t> shards;
        for (const std::string& label : spread.layout().fixedLabels())
            shards.insert(TestCluster::firstShardOf(spread.part(label)));
        QVERIFY(shards.size() > 1);

        splitAndRollBack(subjects, live);
    }

    void finalFormNeedsNoMarker()
    {
        for (const QString name : {"final hash", "final pages"}) {
            const Subject subject(name, server());
            subject.call({"SET", markerKey(subject.plan()), "of the wrong type"});
            runCases(subject, false);
            QCOMPARE(subject.number({"EXISTS", subject.source()}), 0);
        }
    }

    void sidesThatDifferAreReadByTheMarker()
    {
        Subject subject("family dual", server());
        for (const auto& driver : m_drivers) {
            server().call({"FLUSHALL"});
            subject.call({"HSET", subject.source(), "visits", "10", "email", "old"});
            subject.call({"HSET", subject.part("base"), "visits", "20"});
            const auto expect = [&](const char* state, const QStringList& lines) {
                subject.mark(state);
                for (const QString& line : lines)
                    runCase(*driver, subject, line);
            };
            expect("dual", {"increment visits 1 = 11", "get_many visits email = 11 old", "count = 2"});
            expect("split",
                   {"increment visits 1 = 22", "get_many visits email = 22 old", "contains email = 1",
                    "get_groups ~ visits 22 email old missing:prefs missing:rest"});
            expect("parts", {"increment visits 1 = 23", "get email", "get_groups contact = missing:contact"});
            expect("none", {"get visits = 13"});
            expect("other", {"get visits = !Invalid"});
            runCase(*driver, subject.withId("a:b"), "count = !Invalid");
            runCase(*driver, subject.withId(""), "count = !Invalid");
        }
    }

    void writeClearsAStaleCopy()
    {
        Subject subject("ranges dual", server());
        subject.mark("dual");
        for (const auto& driver : m_drivers) {
            subject.call({"ZADD", subject.source(), "200", "m"});
            subject.call({"ZADD", subject.part("2"), "1", "m"});
            runCase(*driver, subject, "increment m 1 = 201");
            QCOMPARE(subject.labels(), std::vector<std::string>{"3"});
        }
    }

    void lostMarkerNeverLeadsToARetiredSource()
    {
        std::vector<Subject> subjects;
        for (const QString& name : everyStrategy()) {
            Subject& subject = subjects.emplace_back(name, server());
            subject.mark("done");
            runCases(subject, false);
            subject.loseMarker();
        }
        outwaitCache(subjects.front());
        for (Subject& subject : subjects) {
            Subject restarted = subject;
            restarted.restart();
            for (const auto& driver : m_drivers)
                runCase(*driver, subject, "expire 3600000");
            for (const auto& driver : m_drivers)
                runCase(*driver, restarted, "expire 3600000");
            runBlock(anyDriver(), restarted, "last");
            QCOMPARE(subject.number({"EXISTS", subject.source()}), 0);
            subject.mark("done");
            runBlock(*m_drivers.back(), subject, "after");
        }
    }

    void withoutAMarkerTheKeysDecide()
    {
        Subject subject("family dual", server());
        subject.mark("done");
        inEveryLanguage(subject, {"delete name = 0", "set name Ada = 1", "delete name = 1"});
        runCase(anyDriver(), subject, "set name Ada = 1");
        subject.loseMarker();
        outwaitCache(subject);
        // A new key could belong on either side, and so could one that has both.
        inEveryLanguage(subject.withId("new"), {"set name Bob = !MarkerLost"});
        subject.call({"HSET", subject.source(), "name", "Eve"});
        inEveryLanguage(subject, {"get name = !MarkerLost"});
        // As a rollback leaves it.
        subject.call({"UNLINK", subject.part("base")});
        inEveryLanguage(subject, {"get name = Eve"});
        inEveryLanguage(subject.withId("new"), {"set name Bob = 1", "get name = Bob", "clear"});
        QCOMPARE(server().number({"DBSIZE"}), 1);
    }

    void nothingIsSentPastTheDeadline()
    {
        Subject subject("1 hasty", server());
        subject.mark("done");
        for (const auto& driver : m_drivers)
            driver->ask(subject, "trips");
        server().call({"CLIENT", "PAUSE", "1000"});
        for (const auto& driver : m_drivers)
            driver->send(subject, "set late 1");
        for (const auto& driver : m_drivers)
            QCOMPARE(driver->receive(), "!OutcomeUnknown");
        QVERIFY(subject.labels().empty());

        // The same goes for waiting on the lock of a facade that has died.
        subject.call({"SET", keyBeside(subject.source(), "lock"), "1"});
        inEveryLanguage(subject, {"expire 1000 = !OutcomeUnknown"});
    }

    void commonWritesTakeOneRoundTrip()
    {
        for (const char* state : {"none", "dual", "done"}) {
            Subject subject("hash buckets dual", server());
            subject.mark(state);
            for (const auto& driver : m_drivers) {
                driver->ask(subject, "set_many a 1 b 1 c 1");
                driver->ask(subject, "expire 600000");
                const int before = driver->ask(subject, "trips").toInt();
                for (int i = 0; i < 10; ++i)
                    runCase(*driver, subject, "set_many a 1 b 2 c 3 = 0");
                const int trips = driver->ask(subject, "trips").toInt() - before;
                QVERIFY2(trips >= 10 && trips <= 13, qPrintable(QString::number(trips))); // and the marker now and then
            }
        }
    }

    void missingPiecesOfAStringAreReported()
    {
        for (const QString name : {"chunks", "json keys"}) {
            Subject subject(name, server());
            subject.mark("done");
            runBlock(anyDriver(), subject, "change");
            subject.call({"UNLINK", subject.part(subject.labels().front())});
            inEveryLanguage(subject, {"get = !PartMissing"});
        }
    }

    void concurrentMovesKeepAMemberInOnePart()
    {
        for (const QString name : {"ranges dual", "ranges", "zset days dual"}) {
            Subject subject(name, server());
            subject.mark(subject.plan().dualWrites ? "parts" : "done");
            inEveryLanguage(subject, {"add m 7", "expire 600000"});
            together(subject, [](int) {
                return repeated(40, [](int) { return QStringList{"increment m 2000001", "increment m -2000000"}; });
            });
            inEveryLanguage(subject, {"scan = m " + QString::number(7 + 40 * writers()), "ttl = 600000"});
        }
    }

    void concurrentQueuesLoseNothingAndKeepOrder()
    {
        constexpr int Items = 120;
        for (const QString name : {"pages", "pages left", "list days"}) {
            Subject subject(name, server());
            subject.mark("done");
            auto taken = together(subject, [](int writer) {
                return repeated(Items, [&](int i) {
                    const QString push = QString("push %1/%2/at=%3").arg(writer).arg(i).arg(i * 20'000);
                    return i < Items / 2 ? QStringList{push} : QStringList{push, "pop", "pop", "pop"};
                });
            });
            taken.push_back(anyDriver().ask(subject, "items 0 1000").split(u' '));
            QStringList all;
            for (QStringList& items : taken) {
                items.removeAll("");
                std::map<QString, int> last;
                for (const QString& item : items) {
                    const int place = item.section(u'/', 1, 1).toInt() + 1;
                    QVERIFY2(std::exchange(last[item.section(u'/', 0, 0)], place) < place,
                             qPrintable(name + u' ' + item));
                }
                all << items;
            }
            QCOMPARE(all.removeDuplicates(), 0);
            QCOMPARE(all.size(), Items * writers());
        }
    }

    void concurrentStringsAreNeverMixed()
    {
        Subject chunks("chunks", server());
        chunks.mark("done");
        const auto values = together(chunks, [](int writer) {
            return repeated(40, [&](int) { return QStringList{"set " + QString(30, QChar('a' + writer)), "get"}; });
        });
        for (const QStringList& answers : values)
            QCOMPARE(answers.filter(QRegularExpression("^(.)\\1{29}$")).size(), 40);
        QCOMPARE(server().number({"DBSIZE"}), 6); // four chunks, the manifest and the marker

        for (const char* state : {"none", "done"}) {
            Subject object("json keys", server());
            object.mark(state);
            together(object, [](int writer) {
                return repeated(20,
                                [&](int i) { return QStringList{QString("set_property %1.%2 1").arg(writer).arg(i)}; });
            });
            QCOMPARE(anyDriver().ask(object, "get").count(u':'), 20 * writers());
        }
    }

    void renewalsNeverLeaveANewPartBehind()
    {
        Subject subject("hash buckets", server());
        subject.mark("done");
        runCase(anyDriver(), subject, "set anchor 1 = 1");
        for (int round = 1; round <= 60; ++round) {
            const QString ttl = QString::number(round * 600'000);
            together(subject, [&](int writer) {
                const QString field = QString::number(writer);
                if ((writer + round) % 4 < 2)
                    return QStringList{"count", "expire " + QString::number(ttl.toInt() - writer * 1000)};
                return QStringList{"delete " + field, "set " + field + " 1"};
            });
            if (round > 3)
                runCase(anyDriver(), subject, "ttl = " + ttl);
        }
    }

    // As a facade leaves it that dies between making a part and giving it its TTL.
    void writeMendsAPartWithoutItsTtl()
    {
        Subject subject("zset days dual", server());
        subject.mark("done");
        inEveryLanguage(subject, {"add a 0", "add b 1000000", "expire 600000"});
        for (const auto& driver : m_drivers) {
            subject.call({"PERSIST", subject.part("1970-01-01")});
            runCase(*driver, subject, "add c 1");
            runCase(*driver, subject, "ttl = 600000");
        }
    }
};

QTEST_GUILESS_MAIN(FacadeTest)
#include "tst_facade.moc"
