#include "tests/ui/wizarddriver.h"

#include <QClipboard>
#include <QLineEdit>

using namespace kc;
using namespace kc::test;

namespace {

class AdviceDriver : public WizardDriver {
public:
    void examine(const QString& key, const QString& tab)
    {
        type("lookUp", key + u'\n');
        showTab("keyTabs", tab);
        awaitExamination();
    }

    void awaitExamination()
    {
        waitUntil([this] { return find("details").isVisible() || find("advice").isVisible(); }, "the examination");
    }

    bool offers(const QString& kind)
    {
        const auto* card = window().findChild<QWidget*>("card:" + kind);
        return card && card->isVisible();
    }
};

} // namespace

class AdviceTest : public QObject {
    Q_OBJECT
private slots:
    void detailsShowWhichKindOfBig()
    {
        TestServer server;
        addHashWithHiddenWeight(server, "h");
        server.call({"HSET", "h", "<b>%1</b>", std::string(3000, 'x')});
        AdviceDriver user;
        user.connectTo(server.url());
        user.type("lookUp", "h\n");
        QTRY_COMPARE(user.text("keyType"), "hash");
        QTest::qWait(300);
        QCOMPARE(server.callsOf("hkeys"), 0);

        user.showTab("keyTabs", "Details");
        user.awaitExamination();
        KC_VERIFY_MENTIONS(user.text("finding:few-huge-elements"), "“huge”");
        QVERIFY(!user.find("finding:too-many-elements").isVisible());
        KC_VERIFY_MENTIONS(user.text("coverage"), "hashtable");
        QCOMPARE(user.cell("histogram", 0, 1), "300");
        QCOMPARE(user.cell("histogram", 2), "over 1.0 MiB");
        QCOMPARE(user.cell("largestElements", 1), "<b>%1</b>");

        user.showTab("keyTabs", "Advice");
        KC_VERIFY_MENTIONS(user.callout("adviceVerdict"), "would not help");
        QVERIFY(user.offers("move-out") && !user.offers("split"));
        QCOMPARE(server.callsOf("hkeys"), 1);

        user.examine("nothing", "Advice");
        KC_VERIFY_MENTIONS(user.callout("adviceVerdict"), "no such key");
        QVERIFY(!user.offers("move-out"));
    }

    void oneClickCopiesTheCommandsOrOpensTheWizard()
    {
        TestServer server({"--lazyfree-lazy-expire", "no"});
        server.lua("for i = 1, 20000 do redis.call('sadd', 'members', 'm' .. i) end");
        AdviceDriver user;
        user.connectTo(server.url());
        user.type("lookUp", "members\n");
        user.click("advise");
        user.awaitExamination();
        user.click("advice:lazy-free");
        KC_VERIFY_MENTIONS(QGuiApplication::clipboard()->text(), "CONFIG SET lazyfree-lazy-expire yes");
        user.click("show:lazy-free");
        QCOMPARE(user.find<QPlainTextEdit>("adviceCode").toPlainText(), QGuiApplication::clipboard()->text());
        user.click("closeAdviceCode");

        user.click("advice:split");
        user.awaitSource();
        QCOMPARE(user.find<QLineEdit>("buckets").text(), "32");
    }
};

QTEST_MAIN(AdviceTest)
#include "tst_advice.moc"
