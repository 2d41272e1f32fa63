#include "tests/cli/runcli.h"
#include "tests/core/remedyrig.h"

#include <QTemporaryDir>

using namespace kc;
using namespace kc::test;
using Names = std::vector<std::string>;

class RemedyCliTest : public QObject {
    Q_OBJECT

    // Returns the standard output, which for a new remedy is its id.
    static QString remedy(const QStringList& arguments)
    {
        const CliRun run = runCli(QStringList("remedy") + arguments);
        if (run.status != 0)
            throw std::runtime_error(run.messages.toStdString());
        return run.output.trimmed();
    }

    static QString refusal(int status, const QStringList& arguments)
    {
        const CliRun run = runCli(QStringList("remedy") + arguments);
        return run.status == status ? run.messages : QString("exit status %1").arg(run.status);
    }

    QTemporaryDir m_folder;

private slots:
    void keysComeByNameByPatternOrFromAScan()
    {
        TestServer server;
        for (const std::string& name : awkwardNames())
            server.call({"SET", name, "v"});
        server.call({"MSET", "[a,b]", "v", "a", "v", "tmp:1", "v", "tmp:2", "v", "\xff", "v"});
        const auto before = everythingOn(server);

        const QString named = remedy({"delete", server.url(), "[a,b]", "\\xff", "--match", "tmp:*", "--yes"});
        QCOMPARE(server.number({"EXISTS", "[a,b]", "\xff", "tmp:1", "tmp:2"}), 0);
        QCOMPARE(server.number({"EXISTS", "a"}), 1);
        KC_VERIFY_SAYS(remedy({"list"}), named + "  applied");
        KC_VERIFY_SAYS(remedy({"status", named.first(6).toUpper()}), "Parked 4 keys");
        remedy({"undo", named, "--yes"});
        QVERIFY(everythingOn(server) == before);
        remedy({"forget", named});

        const QString csv = m_folder.filePath("keys.csv");
        QCOMPARE(runCli({"scan", server.url(), "--csv", csv}).status, 0);
        remedy({"purge", remedy({"delete", server.url(), "--keys-from", csv, "-y"}), "-y"});
        QCOMPARE(server.number({"DBSIZE"}), 0);
    }

    void nothingIsWrittenWithoutConsent()
    {
        TestServer server;
        server.call({"SET", "k", "v"});
        KC_VERIFY_SAYS(refusal(1, {"delete", server.url(), "k"}), "Add --yes");
        KC_VERIFY_SAYS(refusal(0, {"delete", server.url(), "k", "--dry-run"}), "RENAMENX k ");
        const QString job = remedy({"expire", server.url(), "k", "--ttl", " 2 H", "--plan-only"});
        KC_VERIFY_SAYS(refusal(1, {"apply", job}), "Add --yes");
        QCOMPARE(server.info("persistence").number("rdb_changes_since_last_save"), 1);
        QCOMPARE(converse({"remedy", "apply", job}, {{"Go on?", "y"}}).status, 0);
        KC_VERIFY_NEAR(server.number({"TTL", "k"}), 7200, 0.01);
    }

    void wrongUsageNamesItsCause()
    {
        TestServer server;
        server.call({"RPUSH", "k", "a", "b"});
        KC_VERIFY_SAYS(refusal(2, {"delete", server.url(), "k", "--dryrun", "-y"}), "no option --dryrun");
        KC_VERIFY_SAYS(refusal(2, {"delete", server.url()}), "Name the keys");
        KC_VERIFY_SAYS(refusal(1, {"delete", server.url(), "nothing", "-y"}), "no such key");
        KC_VERIFY_SAYS(refusal(1, {"delete", server.url(), "--match", "x*", "-y"}), "No key matches");
        KC_VERIFY_SAYS(refusal(2, {"expire", server.url(), "k", "--ttl", "0"}), "from 1 s");
        KC_VERIFY_SAYS(refusal(2, {"trim", server.url(), "k", "--keep", "1", "--older-than", "1d"}), "either");
        KC_VERIFY_SAYS(refusal(2, {"trim", server.url(), "k", "--keep", "1", "-y"}), "--keep-end");
        KC_VERIFY_SAYS(refusal(1, {"archive", server.url(), "k", "--out", "/nonexistent/a"}), "Choose a folder");
        KC_VERIFY_SAYS(refusal(1, {"restore", server.url(), m_folder.path()}), "Cannot open");
        KC_VERIFY_SAYS(refusal(1, {"undo", "zzz"}), "no remedy");
    }

    void anArchiveMovesKeysToAnotherDatabase()
    {
        TestServer server;
        fillKey(server, "k", KeyType::SortedSet, 500);
        const Names members = contentsOf(server, "k");
        const QString path = m_folder.filePath("k.jsonl");
        remedy({"purge", remedy({"archive", server.url(), "k", "--out", path, "--delete", "-y"}), "-y"});
        QCOMPARE(server.number({"DBSIZE"}), 0);
        remedy({"restore", server.url() + "/2", path, "--as", "other", "-y"});
        server.call({"SELECT", "2"});
        QCOMPARE(contentsOf(server, "other"), members);
    }

    void aKilledTrimResumes()
    {
        TestServer server;
        server.lua("for i=1,150000 do redis.call('rpush', 'k', i) end");
        const Names all = contentsOf(server, "k");
        const QString job = remedy({"trim", server.url(), "k", "--keep", "1,000", "--keep-end", "tail", "--plan-only"});
        const auto killWhen = [&](const QString& step, const std::function<bool(int64_t)>& isTime) {
            QProcess process;
            startCli(process, {"remedy", step, job, "--yes", "--pace", "gentle"});
            waitUntil([&] { return isTime(server.number({"LLEN", "k"})); }, "progress");
            process.kill();
            QCOMPARE(finish(process).status, -1);
        };
        killWhen("apply", [](int64_t length) { return length < 148'000; });
        KC_VERIFY_SAYS(remedy({"status", job}), "To resume");
        remedy({"apply", job, "--yes"});
        QVERIFY(contentsOf(server, "k") == Names(all.end() - 1000, all.end()));
        killWhen("undo", [](int64_t length) { return length > 2000; });
        remedy({"undo", job, "--yes"});
        QVERIFY(contentsOf(server, "k") == all);
        QCOMPARE(server.number({"DBSIZE"}), 1);
    }

    void copiesComeWithCode()
    {
        TestServer server;
        server.call({"SET", "hot", "v"});
        const QString job = remedy({"copies", server.url(), "hot", "--copies", "3", "-y"});
        const QStringList files = remedy({"code", job, "--language", "Go", "--out", m_folder.path()}).split(u'\n');
        QCOMPARE(files.size(), 2);
        QCOMPARE(readFile(files[0]).count(":copy:" + job.toUtf8() + ":hot:"), 3);
        KC_VERIFY_SAYS(refusal(1, {"purge", job, "-y"}), "undo the job");
    }
};

QTEST_GUILESS_MAIN(RemedyCliTest)
#include "tst_remedycli.moc"
