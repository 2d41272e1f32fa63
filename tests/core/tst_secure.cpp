#include "core/redis/sshtunnel.h"
#include "tests/cli/runcli.h"
#include "tests/support/daemons.h"
#include "tests/support/relay.h"
#include "tests/support/testcluster.h"

using namespace kc;
using namespace kc::test;

namespace {

// A server that also listens with TLS.
struct TlsServer {
    explicit TlsServer(const QStringList& options, const QString& program = LocalServer::findProgram())
        : server(QStringList{"--tls-port", QString::number(port)} + options, program)
    {
        fillMixed(server, 3000);
    }
    Endpoint with(const TlsOptions& tls) const { return {.host = "127.0.0.1", .port = port, .tls = tls}; }

    uint16_t port = freePort();
    TestServer server;
};

Endpoint through(const TestBastion& bastion, Endpoint endpoint, const Prompter& prompter = {})
{
    endpoint.tunnel = must(SshTunnel::create("bastion", bastion.configFile(), prompter));
    return endpoint;
}

// The processes that work in a tunnel's folder.
QStringList commandLinesIn(const QString& folder)
{
    QStringList found;
    for (const QString& process : QDir("/proc").entryList({"[1-9]*"})) {
        if (QFile::symLinkTarget("/proc/" + process + "/cwd").startsWith(folder))
            found << QString::fromUtf8(readFile("/proc/" + process + "/cmdline")
                                       + readFile("/proc/" + process + "/environ"));
    }
    return found;
}

} // namespace

// TLS and SSH.
class SecureTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { AskpassServer::setProgram(CliProgram); }

    void tlsIsVerified()
    {
        TestAuthority authority;
        const TlsServer named(authority.serverOptions("DNS:cache.test") + QStringList{"--tls-auth-clients", "no"});
        const QString ca = authority.caFile();
        KC_VERIFY_COMPLETE(runScan(named.with({.caFile = ca, .serverName = "cache.test"})), 3000);
        KC_VERIFY_MENTIONS(runScan(named.with({.serverName = "cache.test"})).error(), "is not trusted");
        KC_VERIFY_MENTIONS(
            runScan(named.with({.caFile = TestAuthority().caFile(), .serverName = "cache.test"})).error(),
            "is not trusted");
        KC_VERIFY_MENTIONS(runScan(named.with({.caFile = ca})).error(), "another host name (cache.test)");
        KC_VERIFY_COMPLETE(runScan(named.with({.insecure = true})), 3000);

        KC_VERIFY_MENTIONS(runScan({.host = "127.0.0.1", .port = named.port}).error(), "may need TLS");
        Endpoint plain = named.server.endpoint();
        plain.tls.emplace();
        plain.connectTimeout = 500ms;
        KC_VERIFY_MENTIONS(runScan(plain).error(), "did not complete a TLS handshake");
        KC_VERIFY_MENTIONS(runScan(named.with({.caFile = ca + ".missing"})).error(), "Cannot read");

        const TlsServer expired(authority.serverOptions("IP:127.0.0.1", -1));
        KC_VERIFY_MENTIONS(runScan(expired.with({.caFile = ca})).error(), "has expired");
    }

    void clientCertificates()
    {
        TestAuthority authority;
        TestAuthority other;
        const TlsServer strict(authority.serverOptions("IP:127.0.0.1"));
        const QString ca = authority.caFile();
        const QString ours = authority.issue("client", "DNS:client");
        const QString theirs = other.issue("client", "DNS:client");
        const Endpoint good = strict.with({ca, ours + ".crt", ours + ".key"});
        KC_VERIFY_COMPLETE(runScan(good), 3000);
        const Traffic traffic(good, Batch().addUnmarked({"GET", "k"}), 1ms);
        QVERIFY(heatByName(runWatch(good)).contains("k"));

        const QByteArray both = "\xEF\xBB\xBF"
            + QByteArray(readFile(ours + ".crt") + readFile(ours + ".key")).replace("\n", "\r\n").trimmed();
        KC_VERIFY_COMPLETE(runScan(strict.with({ca, writeFile(ours + ".pem", both)})), 3000);
        KC_VERIFY_MENTIONS(runScan(strict.with({ca})).error(), "client certificate");
        KC_VERIFY_MENTIONS(runScan(strict.with({ca, theirs + ".crt", theirs + ".key"})).error(), "client certificate");
        KC_VERIFY_MENTIONS(runScan(strict.with({ca, ours + ".crt", theirs + ".key"})).error(), "does not belong");
        KC_VERIFY_MENTIONS(runScan(strict.with({ca, ours + ".crt"})).error(), "holds no RSA or EC private key");
        KC_VERIFY_MENTIONS(runScan(strict.with({ours + ".key"})).error(), "holds no certificate");
    }

    void aTlsClusterThatAnnouncesAddresses()
    {
        TestAuthority authority;
        const uint16_t port = freeClusterPort();
        TestServer node(authority.serverOptions("DNS:localhost")
                        + QStringList{"--port", "0", "--tls-port", QString::number(port), "--tls-cluster", "yes",
                                      "--tls-auth-clients", "no", "--cluster-enabled", "yes", "--cluster-announce-ip",
                                      "127.0.0.1", "--cluster-require-full-coverage", "no"});
        node.call({"CLUSTER", "ADDSLOTS", std::to_string(slotOf("k"))});
        waitUntil([&] { return node.call({"CLUSTER", "INFO"}).front().text().starts_with("cluster_state:ok"); },
                  "the cluster");
        node.call({"SET", "k", "v"});
        const ScanResult result = runScan({.host = "localhost", .port = port, .tls = TlsOptions{authority.caFile()}});
        KC_VERIFY_COMPLETE(result, 1);
        QCOMPARE(result.progress.deployment->shards[0].primary.endpoint.host, "127.0.0.1");
    }

    void sshReachesEveryNodeAndOpensNoPort()
    {
        KC_REQUIRE_TOOL("sshd");
        TestBastion bastion;
        bastion.trustHostKey();
        const uint16_t configured = freePort();
        bastion.addToConfig("LocalForward " + QByteArray::number(configured)
                            + " 127.0.0.1:" + QByteArray::number(bastion.port()));
        TestCluster cluster;
        cluster.fill(3000);
        qputenv("REDISCLI_AUTH", "hunter2");
        Endpoint seed = through(bastion, cluster.primary(0).endpoint());
        const ScanResult result = runScan(seed);
        qunsetenv("REDISCLI_AUTH");
        KC_VERIFY_COMPLETE(result, 3000);
        const Traffic traffic(cluster.primary(TestCluster::firstShardOf("k")).endpoint(),
                              Batch().addUnmarked({"GET", "k"}), 1ms);
        QVERIFY(heatByName(runWatch(seed)).contains("k"));

        const JobControl control;
        const QString folder = QFileInfo(must(seed.tunnel->socketTo(seed, control))).canonicalPath();
        QCOMPARE(QDir(folder).entryList({"*.sock"}, QDir::System).size(), 6);
        QCOMPARE(QFileInfo(folder).permissions() & (QFile::ExeGroup | QFile::ExeOther), QFile::Permissions());
        QVERIFY(!Transport::open({.host = "127.0.0.1", .port = configured}, control));
        QVERIFY(!commandLinesIn(folder).isEmpty());
        QCOMPARE(commandLinesIn(folder).filter("hunter2").size(), 0);

        Endpoint nowhere = seed;
        nowhere.port = freePort();
        KC_VERIFY_MENTIONS(runScan(nowhere).error(), "cannot reach " + nowhere.address());
    }

    void sshPromptsAndHostKeys()
    {
        KC_REQUIRE_TOOL("sshd");
        TestBastion bastion("open sesame");
        TestAuthority authority;
        const TlsServer server(authority.serverOptions("IP:127.0.0.1") + QStringList{"--tls-auth-clients", "no"});
        const Endpoint target = server.with({authority.caFile()});
        KC_VERIFY_MENTIONS(runScan(through(bastion, target)).error(), "is not known");
        const Prompter declining = [](const Prompt&, const JobControl&) { return std::nullopt; };
        KC_VERIFY_MENTIONS(runScan(through(bastion, target, declining)).error(), "is not known");

        Guarded<QStringList> asked;
        const Prompter answering = [&](const Prompt& prompt, const JobControl&) {
            asked.update([&](QStringList& all) { all << prompt.text; });
            return prompt.kind == Prompt::Kind::Secret ? "open sesame" : "";
        };
        QString folder;
        {
            const Endpoint tunnelled = through(bastion, target, answering);
            KC_VERIFY_COMPLETE(runScan(tunnelled), 3000);
            folder = QFileInfo(must(tunnelled.tunnel->socketTo(tunnelled, JobControl()))).canonicalPath();
        }
        QVERIFY(!QFileInfo::exists(folder) && commandLinesIn(folder).isEmpty());
        QCOMPARE(asked.get().size(), 2);
        KC_VERIFY_MENTIONS(asked.get()[0], "fingerprint");
        KC_VERIFY_MENTIONS(asked.get()[1], "passphrase");
        KC_VERIFY_MENTIONS(runScan(through(bastion, target)).error(), "Permission denied");

        bastion.trustAnotherHostKey();
        KC_VERIFY_MENTIONS(runScan(through(bastion, target, answering)).error(), "host key of bastion has changed");
        for (const char* bad : {"-oProxyCommand=x", "a b", "me:hunter2@host", ""})
            QVERIFY(!SshTunnel::create(bad, {}, {}));
    }

    void aLostSshSessionIsStartedAgain()
    {
        KC_REQUIRE_TOOL("sshd");
        TestBastion bastion;
        bastion.trustHostKey();
        Relay link(bastion.port());
        bastion.addToConfig("HostKeyAlias [127.0.0.1]:" + QByteArray::number(bastion.port()));
        TestServer server;
        fillMixed(server, 20'000);
        Endpoint target = server.endpoint();
        target.tunnel = must(SshTunnel::create(link.endpoint().address(), bastion.configFile(), {}));
        ScanUnderWay scan(target);
        link.dropConnections();
        QTest::qWait(100);
        KC_VERIFY_COMPLETE(scan.finish(), 20'000);
    }
};

QTEST_GUILESS_MAIN(SecureTest)
#include "tst_secure.moc"
