#include "core/remedy/copies.h"
#include "tests/core/remedyrig.h"

#include <QDir>
#include <QStandardPaths>
#include <QTemporaryDir>

using namespace kc;
using namespace kc::test;

Q_DECLARE_METATYPE(kc::Language)

namespace {

const QString Tests = KEYCLEAVE_DOCS "/../tests";
const QString NodeLibraries = Tests + "/facade/typescript/node_modules";
const QString GoLibraries = "/usr/share/gocode";

bool hasTools(Language language)
{
    const std::array programs{"javac", "go", "python3", "node"};
    const std::array<QString, 4> libraries{Tests, GoLibraries + "/src/github.com/gomodule",
                                           "/usr/lib/python3/dist-packages/redis", NodeLibraries + "/redis"};
    const auto index = static_cast<size_t>(language);
    return !QStandardPaths::findExecutable(programs.at(index)).isEmpty() && QFile::exists(libraries.at(index));
}

// A program that uses a job's generated code, with the client that the split's code is tested with.
class Application {
public:
    Application(const RemedyRecord& job, Language language, uint16_t port)
    {
        const bool isGo = language == Language::Go;
        for (const GeneratedFile& file : must(generateCopiesCode(job, language)))
            put((isGo ? "src/keycleave/" : "") + file.name, file.text);
        const QString folder = languageName(language).toLower() + u'/';
        const std::array drivers{"Driver.java", "driver.go", "driver.py", "driver.ts"};
        const std::array adapters{"RespClient.java", "adapter.go", "adapter.py", "adapter.ts"};
        const QString driver = drivers.at(static_cast<size_t>(language));
        const QString adapter = adapters.at(static_cast<size_t>(language));
        const QString place = isGo ? "src/driver/" : "";
        put(place + driver, readFile(Tests + "/copies/" + folder + driver).replace("JOB", job.id.toLatin1()));
        put(place + adapter,
            readFile(Tests + "/facade/" + folder + adapter)
                .replace("Keycleave.Client", "KeycleaveCopies.Client")
                .replace("keycleave.ts", "keycleaveCopies.ts"));
        start(build(language) << QString::number(port));
    }

    ~Application()
    {
        m_process.closeWriteChannel();
        m_process.waitForFinished();
    }
    Q_DISABLE_COPY_MOVE(Application)

    QByteArray ask(const QByteArray& line)
    {
        m_process.write(line + '\n');
        while (!m_process.canReadLine() && m_process.waitForReadyRead()) {}
        return m_process.readLine().trimmed();
    }

private:
    void put(const QString& name, const QByteArray& text)
    {
        QFile file(m_folder.filePath(name));
        QDir().mkpath(QFileInfo(file).path());
        if (!file.open(QIODevice::WriteOnly) || file.write(text) < 0)
            throw std::runtime_error("cannot write " + name.toStdString());
    }

    void start(const QStringList& command)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("GO111MODULE", "off");
        environment.insert("CGO_ENABLED", "0");
        environment.insert("GOPATH", m_folder.path() + u':' + GoLibraries);
        environment.remove("JAVA_TOOL_OPTIONS");
        m_process.setProcessEnvironment(environment);
        m_process.setWorkingDirectory(m_folder.path());
        m_process.setProcessChannelMode(QProcess::MergedChannels);
        m_process.start(command[0], command.mid(1));
    }

    void check(const QStringList& command)
    {
        start(command);
        if (!m_process.waitForFinished(-1) || m_process.exitCode() != 0 || m_process.bytesAvailable() > 0)
            throw std::runtime_error(command[0].toStdString() + ": " + m_process.readAll().toStdString());
    }

    // Returns the command that runs it.
    QStringList build(Language language)
    {
        switch (language) {
        case Language::Java:
            check(QStringList{"javac", "--release", "8", "-Xlint:all,-options", "-Werror", "-d", "."}
                  + QDir(m_folder.path()).entryList(QDir::Files));
            return {"java", "keycleave.Driver"};
        case Language::Go:
            check({"gofmt", "-d", "src"});
            check({"go", "build", "driver"});
            return {m_folder.filePath("driver")};
        case Language::Python:
            return {"/usr/bin/python3", "-W", "error", "driver.py"};
        case Language::TypeScript:
            break;
        }
        QFile::link(NodeLibraries, m_folder.filePath("node_modules"));
        for (const char* name : {"package.json", "tsconfig.json"})
            put(name, readFile(Tests + "/facade/typescript/" + name));
        check({NodeLibraries + "/.bin/tsc"});
        return {"node", "driver.ts"};
    }

    QTemporaryDir m_folder;
    QProcess m_process;
};

} // namespace

class CopiesTest : public QObject {
    Q_OBJECT

private slots:
    void theCodeReadsAnyCopyAndKeepsAllFresh_data()
    {
        QTest::addColumn<Language>("language");
        for (const Language language : {Language::Java, Language::Go, Language::Python, Language::TypeScript})
            QTest::newRow(qPrintable(languageName(language))) << language;
    }

    void theCodeReadsAnyCopyAndKeepsAllFresh()
    {
        QFETCH(const Language, language);
        if (!hasTools(language))
            QSKIP("Its compiler or its client library is not installed.");
        TestServer server;
        const std::vector<std::string> keys{"a\xff\"\\u0041%1\n", "b", "c", "d", "e"};
        server.send(Batch({"SET", keys[0], "first"})
                        .add({"HSET", "b", "f", "1"})
                        .add({"RPUSH", "c", "x"})
                        .add({"SADD", "d", "x"})
                        .add({"ZADD", "e", "1.5", "x"})
                        .add({"EXPIRE", "e", "5000"}));
        const RemedyRig rig(server.endpoint(), {.kind = RemedyKind::Copies, .copies = 3, .staleMs = 1000}, keys);
        Application application(rig.job, language, server.endpoint().port);
        QCOMPARE(application.ask("0 write APPEND !"), "6");
        QCOMPARE(application.ask("0 read GET"), "first!");
        QCOMPARE(server.number({"DBSIZE"}), 5);

        rig.run(RemedyStep::Apply);
        QTest::qSleep(1000);
        for (const char* write :
             {"0 write SET second", "1 write HINCRBY f 2", "2 write RPUSH y", "3 write SADD y", "4 write ZADD -2 y"})
            application.ask(write);
        for (const std::string& key : keys) {
            for (const std::string& copy : copyNames(rig.job, key))
                QCOMPARE(contentsOf(server, copy), contentsOf(server, key));
        }
        QVERIFY(server.number({"TTL", copyNames(rig.job, "e")[2]}) > 4000);
        QCOMPARE(application.ask("4 read ZRANGE 0 -1 WITHSCORES"), "y,-2,x,1.5");

        // Each copy is marked, to see which one answers.
        for (const std::string& copy : copyNames(rig.job, "b"))
            server.send(Batch({"HSET", copy, "f", copy}).add({"SET", copy + ":fresh", "1"}));
        QSet<QByteArray> answers;
        for (int i = 0; i < 100; ++i)
            answers << application.ask("1 read HGET f");
        QCOMPARE(answers.size(), 3);
        QVERIFY(!answers.contains("3"));

        // A writer that knows nothing of the copies shows within the lag, and readers then mend them.
        server.call({"SET", keys[0], "third"});
        QTest::qSleep(1000);
        for (int i = 0; i < 100; ++i)
            QCOMPARE(application.ask("0 read GET"), "third");
        for (const std::string& copy : copyNames(rig.job, keys[0]))
            QCOMPARE(contentsOf(server, copy), contentsOf(server, keys[0]));
        application.ask("0 write DEL");
        QCOMPARE(application.ask("0 read GET"), "nil");

        server.lua("for i=1,5000 do redis.call('sadd', 'd', i) end");
        application.ask("3 write SADD z");
        QCOMPARE(application.ask("3 read SCARD"), "5003");
        QCOMPARE(server.number({"EXISTS", copyNames(rig.job, "d")[0]}), 0);

        // It goes on writing and reading through the undo.
        RemedyReport undone;
        const Job undo([&](JobControl&) { undone = rig.attempt(RemedyStep::Undo); });
        int64_t count = 0;
        while (!undo.waitFor(5ms)) {
            QCOMPARE(application.ask("0 write INCR"), QByteArray::number(++count));
            QVERIFY(application.ask("0 read GET").toLongLong() >= 1);
        }
        QVERIFY(!undone.error);
        QCOMPARE(application.ask("0 read GET"), QByteArray::number(count));
        QCOMPARE(keysLike(server, "*"), keys);
    }
};

QTEST_GUILESS_MAIN(CopiesTest)
#include "tst_copies.moc"
