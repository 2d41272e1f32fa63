#include "core/store/connections.h"
#include "core/store/database.h"
#include "core/store/preferences.h"
#include "tests/cli/runcli.h"
#include "tests/support/daemons.h"
#include "tests/support/testcluster.h"

using namespace kc;
using namespace kc::test;

class ConnectionsTest : public QObject {
    Q_OBJECT
private slots:
    void init() { QDir(dataDirectory()).removeRecursively(); }

    void everyFieldIsKept()
    {
        Profile profile{{},        " 生产 cache ", "#d9453d", "rediss+sentinel://me:hunter2@a,b/shop",
                        "/p",      "su",           "/sp",     "/ca",
                        "/crt",    "/key",         "name",    "me@bastion",
                        "/config", "a=b",          true,      true,
                        true,      true,           true,      true};
        must(connections::save(profile));
        QCOMPARE(profile.url, "rediss+sentinel://me:@a:26379,b:26379/shop");
        QVERIFY(must(connections::find("生产 CACHE ")) == profile);
        QVERIFY(!isStoredAnywhere("hunter2"));
        QCOMPARE(QFile::permissions(Database::path()) & (QFile::ReadGroup | QFile::ReadOther), QFile::Permissions());

        Profile twin{.name = "生产 Cache", .url = "h"};
        KC_VERIFY_MENTIONS(connections::save(twin).error().message, "already");
        profile.name = "renamed'; --";
        must(connections::save(profile));
        QVERIFY(must(connections::list()) == std::vector{profile});
        Profile clear{.name = "x", .url = "redis://h", .caFile = "/ca"};
        KC_VERIFY_MENTIONS(connections::save(clear).error().message, "rediss://");
    }

    void aDamagedOrLaterStoreIsKept()
    {
        const auto isRefusedAndKept = [](const char* cause) {
            const QByteArray before = readFile(Database::path());
            const CliRun run = runCli({"connections", "add", "new", "redis://h"});
            return run.status == 1 && run.messages.contains(cause) && readFile(Database::path()) == before;
        };
        QCOMPARE(runCli({"connections", "add", "old", "redis://h"}).status, 0);
        const QByteArray good = readFile(Database::path());
        for (const QByteArray& bad :
             {good.first(good.size() / 2), good.first(50), QByteArray("x"), QByteArray(8192, 'x'),
              good.first(4096) + QByteArray(good.size() - 4096, '\xff')}) {
            writeFile(Database::path(), bad);
            QVERIFY2(isRefusedAndKept("is damaged"), QByteArray::number(bad.size()));
        }
        writeFile(Database::path(), good);
        must(must(Database::open())->run("PRAGMA user_version = 99"));
        QVERIFY(isRefusedAndKept("later Keycleave"));
    }

    void withoutAKeychainThePasswordIsAskedFor()
    {
        const TestServer server({"--requirepass", "hunter2"});
        const CliRun added = runCli({"connections", "add", "prod", "redis://:hunter2@" + server.endpoint().address()});
        KC_VERIFY_MENTIONS(added.messages, "will be asked for");
        QVERIFY(!isStoredAnywhere("hunter2"));
        KC_VERIFY_MENTIONS(runCli({"connections", "list"}).output, "read-only");
        KC_VERIFY_MENTIONS(runCli({"scan", "Prod"}).messages, "--password-file");
        for (const QString& source : {QString("prod"), server.url()}) {
            const CliRun asked = converse({"scan", source}, {{"Password for", "hunter2"}});
            QVERIFY2(asked.status == 0 && !asked.output.contains("hunter2"), asked.output);
        }

        const QTemporaryDir folder;
        const QString file = writeFile(folder.filePath("password"), "\xEF\xBB\xBFhunter2 \r\n");
        KC_VERIFY_MENTIONS(runCli({"test", "prod", "--password-file", file}).output, "This connection is read-only");
        KC_VERIFY_MENTIONS(runCli({"test", server.url(), "--password-file", file}).output, "yes  Writing");
        QFile::setPermissions(file, QFile::ReadOwner | QFile::ReadGroup);
        KC_VERIFY_MENTIONS(runCli({"scan", "prod", "--password-file", file}).messages, "chmod 600");
        QCOMPARE(runCli({"connections", "remove", "prod"}).status, 0);
        QCOMPARE(runCli({"scan", "prod"}).status, 2);
    }

    void aRealKeychainKeepsThePassword()
    {
        KC_REQUIRE_TOOL("gnome-keyring-daemon");
        KC_REQUIRE_TOOL("dbus-daemon");
        const QTemporaryDir folder;
        const QByteArray address = "unix:path=" + folder.filePath("bus").toUtf8();
        const QByteArray config = "<busconfig><type>session</type><listen>" + address
            + "</listen><policy context='default'>"
              "<allow send_destination='*'/><allow receive_sender='*'/><allow own='*'/></policy></busconfig>";
        const Daemon bus(
            {findTool("dbus-daemon"), "--nofork", "--config-file", writeFile(folder.filePath("bus.conf"), config)});
        QTRY_VERIFY(QFileInfo::exists(folder.filePath("bus")));
        const auto restore =
            qScopeGuard([usual = qgetenv("DBUS_SESSION_BUS_ADDRESS")] { qputenv("DBUS_SESSION_BUS_ADDRESS", usual); });
        qputenv("DBUS_SESSION_BUS_ADDRESS", address);
        const Daemon keyring({"env", "HOME=" + folder.path(), "XDG_RUNTIME_DIR=" + folder.path(), "sh", "-c",
                              "exec \"$0\" --foreground --unlock --components=secrets < \"$1\"",
                              findTool("gnome-keyring-daemon"), writeFile(folder.filePath("login"), "login")});

        const TestServer server({"--requirepass", "hunter2"});
        const auto isTaken = [&] {
            runCli({"connections", "remove", "prod"});
            return !runCli({"connections", "add", "prod", "redis://:hunter2@" + server.endpoint().address()})
                        .messages.contains("asked for");
        };
        waitUntil(isTaken, "the keychain", 20s);
        QCOMPARE(runCli({"scan", "prod"}).status, 0);
        QVERIFY(!isStoredAnywhere("hunter2"));

        Profile profile = *must(connections::find("prod"));
        QCOMPARE(runCli({"connections", "remove", "prod"}).status, 0);
        must(connections::save(profile)); // under its old id
        KC_VERIFY_MENTIONS(runCli({"scan", "prod"}).messages, "no keychain gave");
    }

    void aSavedClusterBehindSsh()
    {
        KC_REQUIRE_TOOL("sshd");
        const TestBastion bastion("open sesame");
        TestCluster cluster(LocalServer::findProgram(), false);
        cluster.fill(300);
        QCOMPARE(runCli({"connections", "add", "far", cluster.primary(0).url(), "--ssh", "bastion", "--ssh-config",
                         bastion.configFile()})
                     .status,
                 0);
        const QTemporaryDir folder;
        const CliRun run = converse({"scan", "far", "--csv", folder.filePath("k.csv")},
                                    {{"(yes/no", "yes"}, {"passphrase", "open sesame"}});
        QVERIFY2(run.status == 0 && !run.output.contains("sesame"), run.output);
        const QList<CsvRecord> records = readCsv(readFile(folder.filePath("k.csv")));
        QCOMPARE(records.size(), 300);
        for (const CsvRecord& record : records) {
            const std::string key = record["key"].toStdString();
            QCOMPARE(record["node"], cluster.primary(TestCluster::firstShardOf(key)).endpoint().address());
            QCOMPARE(record["slot"].toInt(), cluster.primary(0).number({"CLUSTER", "KEYSLOT", key}));
        }
        const QString lost = cluster.primary(1).endpoint().address();
        const CliRun partial = runCli({"scan", cluster.primary(0).url(), "--map", "a=b", "--map",
                                       QString("%1=127.0.0.1:%2").arg(lost).arg(freePort())});
        QCOMPARE(partial.status, 3);
        KC_VERIFY_MENTIONS(partial.messages, "Node " + lost);
    }
};

QTEST_GUILESS_MAIN(ConnectionsTest)
#include "tst_connections.moc"
