#include "core/store/connections.h"
#include "core/store/database.h"
#include "tests/support/daemons.h"
#include "tests/support/testcluster.h"
#include "tests/ui/windowdriver.h"

#include <QCheckBox>
#include <QDialog>

#include <csignal>

using namespace kc;
using namespace kc::test;

namespace {

void answer(WindowDriver& user, const char* question, const QString& text)
{
    waitUntil([&] { return user.window().findChild<QDialog*>("prompt") != nullptr; }, question);
    const QPointer dialog = user.window().findChild<QDialog*>("prompt");
    KC_VERIFY_MENTIONS(user.text("question"), question);
    user.type("answer", text);
    user.click("agree");
    waitUntil([&] { return !dialog; }, "the prompt to close");
}

void save(WindowDriver& user)
{
    const QPointer dialog = &user.find<QDialog>();
    user.click("saveConnection");
    waitUntil([&] { return !dialog; }, "the dialog to close");
}

} // namespace

class DeploymentsTest : public QObject {
    Q_OBJECT
private slots:
    void aConnectionIsTestedSavedAndOpened()
    {
        TestServer server;
        server.addUser("scanner", documentedAcl("scan"));
        WindowDriver user;
        user.click("addSaved");
        user.type("profileName", "<b>Prod</b>");
        user.type("profileUrl", " scanner:wrong@" + server.endpoint().address());
        user.choose("profileColor", "Red");
        user.click("testConnection");
        QTRY_VERIFY(user.text("testProblem").contains("Wrong password"));
        user.type("profilePassword", "pw");
        user.click("testConnection");
        QTRY_VERIFY(user.text("testSummary").startsWith("Connected to"));
        QVERIFY(user.cell("permissions", 0) == "MONITOR" || user.cell("permissions", 1) == "MONITOR");
        user.click("saveConnection");
        KC_VERIFY_MENTIONS(user.text("testProblem"), "name");
        user.type("profileName", "<i>Prod & co");
        save(user);
        KC_VERIFY_MENTIONS(user.text("savedRemark"), "will be asked for");
        QVERIFY(!readFile(Database::path()).contains("wrong"));

        user.restart();
        QCOMPARE(user.cell("saved", 0), "<i>Prod & co");
        QCOMPARE(user.cell("saved", 0, 2), "read-only");
        user.click("editSaved");
        QTest::keyClick(&user.find<QCheckBox>("profileGb18030"), Qt::Key_Space);
        save(user);
        user.click("openSaved");
        answer(user, "Password for", "mistyped");
        answer(user, "Wrong password", "pw");
        QTRY_VERIFY(user.window().currentInstance());
        QVERIFY(user.instance().endpoint().readOnly);
        QCOMPARE(user.instance().color(), QColor("#d9453d"));
        QCOMPARE(user.instance().charset(), Charset::Gb18030);

        user.restart();
        user.click("removeSaved");
        user.click("agree");
        QVERIFY(must(connections::list()).empty());
        writeFile(Database::path(), "not a database at all");
        user.restart();
        KC_VERIFY_MENTIONS(user.text("savedProblem"), "is damaged");
        user.connectTo(server.url());
    }

    void aClusterShowsItsSkew()
    {
        TestCluster cluster(LocalServer::findProgram(), false);
        cluster.fill(3000);
        TestServer& heavy = cluster.primary(TestCluster::firstShardOf("big"));
        heavy.call({"SETRANGE", "big", "30000000", "x"});
        const Traffic traffic(heavy.endpoint(), Batch().addUnmarked({"STRLEN", "big"}), 1ms);
        WindowDriver user;
        user.connectTo(cluster.primary(0).url());
        user.scan();
        QCOMPARE(user.cell("shards", 0), heavy.endpoint().address());
        KC_VERIFY_MENTIONS(user.text("skew"), "the fullest holds 2.");
        user.showView("Hot keys");
        user.click("watch");
        QTRY_COMPARE_WITH_TIMEOUT(user.cell("hotKeys", 0), "big", 10'000);
        KC_VERIFY_MENTIONS(user.text("skew"), "the busiest serves 3.0");
        user.click("watch");

        user.showView("Ledger");
        QCOMPARE(user.cell("ledger", 0, static_cast<int>(KeyColumn::Node)), heavy.endpoint().address());
        user.sortBy(KeyColumn::Slot);
        QVERIFY(user.cell("ledger", 0, static_cast<int>(KeyColumn::Slot)).toInt() > 16'300);
        user.type("lookUp", "key:7\n");
        QTRY_COMPARE(user.text("keyType"), "string");

        cluster.primary(2).signal(SIGKILL);
        user.scan();
        KC_VERIFY_MENTIONS(user.banner(), cluster.primary(2).endpoint().address());
        KC_VERIFY_MENTIONS(user.text("scanStatus"), "Partial result");
        KC_VERIFY_MENTIONS(user.cell("shards", 0), "unreachable");
    }

    void sshAsksInTheWindow()
    {
        KC_REQUIRE_TOOL("sshd");
        AskpassServer::setProgram(KEYCLEAVE_BIN "/keycleave");
        const TestBastion bastion("open sesame");
        TestServer server;
        fillMixed(server, 200'000);
        WindowDriver user;
        Profile profile{
            .name = "far", .url = server.url(), .sshHost = "bastion", .sshConfigFile = bastion.configFile()};
        must(connections::save(profile));
        must(Preferences{.memoryBudget = Ledger::LeastBudget}.save());
        user.restart();
        user.window().openUrl("far");
        answer(user, "fingerprint", {});
        answer(user, "passphrase", "open sesame");
        QTRY_VERIFY(user.window().currentInstance());
        user.scan();
        KC_VERIFY_MENTIONS(user.text("scanDetail"), "200,000 keys");
        KC_VERIFY_MENTIONS(user.banner(), "memory budget");
        KC_VERIFY_MENTIONS(user.text("ledgerCount"), "exports include them");
    }
};

QTEST_MAIN(DeploymentsTest)
#include "tst_deployments.moc"
