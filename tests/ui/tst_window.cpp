#include "tests/ui/windowdriver.h"
#include "ui/hot/hotchart.h"
#include "ui/overview/memorybar.h"
#include "ui/treemap/treemapview.h"

#include <QAbstractItemModelTester>

#include <csignal>

using namespace kc;
using namespace kc::test;
using namespace kc::ui;

class WindowTest : public QObject {
    Q_OBJECT
private slots:
    void fromConnectToACheckedCsv()
    {
        TestServer server({"--maxmemory", "200mb"});
        fillMixed(server, 20'000);
        addHashWithHiddenWeight(server, "config:site");
        server.lua("for i = 1, 11000 do redis.call('sadd', 'user:all', 'member' .. i) end");
        server.addUser("me", "~* +@all");
        const Traffic traffic(server.endpoint(),
                              Batch()
                                  .addUnmarked({"HGET", "user:5:profile", "a"})
                                  .addUnmarked({"HGET", "user:5:profile", "b"})
                                  .addUnmarked({"HSET", "user:6:profile", "b", "x"}),
                              1ms);

        WindowDriver user;
        user.type("port", QString::number(server.endpoint().port));
        user.type("user", "me");
        user.type("password", "pw");
        user.connectTo(" 127.0.0.1 ");
        std::vector<std::unique_ptr<QAbstractItemModelTester>> testers;
        for (const char* view : {"ledger", "prefixTree", "worst", "hotKeys"})
            testers.push_back(std::make_unique<QAbstractItemModelTester>(user.find<QAbstractItemView>(view).model()));
        QTest::qWait(200);
        QCOMPARE(server.callsOf("scan") + server.callsOf("monitor"), 0);

        user.scan();
        KC_VERIFY_MENTIONS(user.text("scanDetail"), "20,002 keys");
        QCOMPARE(user.cell("worst", 0), "config:site");
        QCOMPARE(user.cell("families", 0), "session:*");
        QCOMPARE(user.cell("ttls", 0, 1), "18,002");
        int64_t wholeBar = 0;
        for (const MemoryBar::Part& part : user.find<MemoryBar>().parts())
            wholeBar += part.bytes;
        QCOMPARE(wholeBar, 200 * MiB);
        QCOMPARE(user.find<MemoryBar>().parts()[1].name, "Unexplained");

        user.showView("Ledger");
        QCOMPARE(user.cell("ledger", 0), "config:site");
        user.sortBy(KeyColumn::Length);
        QCOMPARE(user.cell("ledger", 0), "user:all");
        user.sortBy(KeyColumn::Name);
        QCOMPARE(user.cell("ledger", 1), "feed:10007");

        user.showView("Treemap");
        auto& map = user.find<TreemapView>();
        QTest::mouseDClick(&map, Qt::LeftButton, {}, tileTitled(map, "user:…"));
        QCOMPARE(user.window().findChildren<QPushButton*>("crumb").last()->text(), "All keys");
        QCOMPARE(map.tiles()[0].tally.keys + map.tiles()[1].tally.keys, 4001);
        QTest::mouseClick(&map, Qt::LeftButton, {}, tileTitled(map, "user:*:profile"));
        user.saveWith("savePng", user.scratchFile("map.png"));
        QCOMPARE(QImage(user.scratchFile("map.png")).isNull(), false);

        user.showView("Hot keys");
        user.click("watch");
        QTRY_COMPARE(user.cell("hotKeys", 0), "user:5:profile");
        QCOMPARE(user.cell("hotKeys", 1, 3), "0");
        auto& chart = user.find<HotChart>();
        QCOMPARE(chart.axisRect(0)->graphs().size(), 1);
        QCOMPARE(chart.axisRect(1)->graphs().size(), 1);
        QVERIFY(chart.graph(0)->data()->at(0)->value > 100);
        user.click("watch");
        QTRY_VERIFY(!user.instance().watch().isRunning());
        const double span = chart.xAxis->range().size();
        QWheelEvent wheel(chart.axisRect(0)->center(), {}, {}, {0, 120}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&chart, &wheel);
        QVERIFY(chart.xAxis->range().size() < span);
        user.click("resetZoom");
        QTRY_COMPARE(chart.xAxis->range().size(), span);
        user.saveWith("exportHot", user.scratchFile("hot.csv"));
        QCOMPARE(readCsv(readFile(user.scratchFile("hot.csv")))[0]["key"], "user:5:profile");

        user.clickRow("hotKeys", 1);
        QTRY_COMPARE(user.text("keyType"), "hash");
        user.showView("Ledger");
        user.sortBy(KeyColumn::Calls);
        QCOMPARE(user.find<QTableView>("ledger").selectionModel()->selectedRows().value(0).data().toString(),
                 "user:6:profile");
        user.saveWith("exportCsv", user.scratchFile("keys.csv"));
        const QList<CsvRecord> records = readCsv(readFile(user.scratchFile("keys.csv")));
        QCOMPARE(records.size(), 4000);
        QCOMPARE(records[0]["key"], "user:5:profile");
        QVERIFY(records[0]["calls_per_s"].toDouble() > 100);
        QSet<QString> names;
        for (const CsvRecord& record : records) {
            const std::string name = record["key"].toStdString();
            names << record["key"];
            QCOMPARE(record["type"], fromUtf8(server.call({"TYPE", name}).front().text()));
            QCOMPARE(record["bytes"].toLongLong(), server.exactSize(name));
            QCOMPARE(record["ttl_ms"].toLongLong(), server.number({"PTTL", name}));
        }
        QCOMPARE(names.size(), 4000);
    }

    void filtersThresholdsAndTheKeyboard()
    {
        TestServer server;
        fillMixed(server, 1000);
        server.call({"SET", "page", std::string(50'000, 'x')});
        WindowDriver user;
        user.connectTo(server.url());
        user.scan();
        user.showView("Ledger");
        const auto shown = [&] { return user.instance().views().keys()->shown.keys; };
        user.type("filterText", " USER:*5: ");
        QTRY_COMPARE(shown(), 100);
        user.type("filterText", "\n");
        user.choose("filterType", "string");
        QTRY_COMPARE(shown(), 501);
        user.type("filterSize", "10 kb\n");
        QTRY_COMPARE(shown(), 1);
        user.type("filterSize", "\n");
        user.choose("filterSeverity", "Big or severe");
        QTRY_COMPARE(shown(), 0);

        user.click("thresholds");
        user.type("bigBytes", "many\n");
        QVERIFY(user.find<QDialog>().isVisible());
        user.type("bigBytes", "20k\n");
        QTRY_COMPARE(shown(), 1);
        user.choose("filterSeverity", "Any severity");
        user.sortBy(KeyColumn::Name);
        QTest::keyClick(&user.find("ledger"), Qt::Key_End);
        QTest::keyClick(&user.find("ledger"), Qt::Key_Up);
        const KeyView& view = *user.instance().views().keys();
        QVERIFY(user.instance().selection().is(0, view.keys->name(view.rows.at(499))));

        user.restart();
        user.connectTo(server.url());
        QCOMPARE(user.instance().thresholds().bytes.big, 20 * KiB);
    }

    void namesStayTextEverywhere()
    {
        TestServer server;
        for (const std::string& name : awkwardNames())
            server.call({"SET", name, name == "<b>x</b>" ? std::string(9000, 'v') : name});
        WindowDriver user;
        user.connectTo(server.url());
        user.scan();
        user.showView("Ledger");
        user.clickRow("ledger", 0);
        QCOMPARE(user.find<QPlainTextEdit>("keyName").toPlainText(), "<b>x</b>");
        const QString tip = user.find<QTableView>("ledger").model()->index(0, 0).data(Qt::ToolTipRole).toString();
        QCOMPARE(QTextDocumentFragment::fromHtml(tip).toPlainText(), "<b>x</b>");
        for (const QLabel* label : user.window().findChildren<QLabel*>())
            QVERIFY(label->textFormat() == Qt::PlainText || !label->text().contains("<b>"));

        for (const std::string& name : awkwardNames()) {
            if (name.empty())
                continue;
            user.type("lookUp", printable(name) + u'\n');
            QTRY_COMPARE(user.text("keyType"), "string");
            QVERIFY(user.instance().selection().is(0, name));
        }
        user.find<QAction>("gb18030").trigger();
        user.type("lookUp", "用户:1\n");
        QTRY_COMPARE(user.text("keyType"), "string");
        QVERIFY(user.instance().selection().is(0, "\xd3\xc3\xbb\xa7:1"));
        QCOMPARE(user.find<QPlainTextEdit>("keyName").toPlainText(), "用户:1");
    }

    void aKeyIsBrowsedWithNoScan()
    {
        TestServer server;
        server.call({"SELECT", "3"});
        server.lua(R"(for i = 1, 20000 do redis.call('rpush', 'jobs', '{"n":' .. i .. '}') end)");
        WindowDriver user;
        user.connectTo(server.url());
        user.type("lookUp", "nothing\n");
        QTRY_VERIFY(user.text("keyRemark").contains("no such key"));
        user.type("lookUp", "jobs \n");
        QTRY_COMPARE(user.text("keyLength"), "20,000 items");
        QCOMPARE(server.callsOf("lrange"), 0);

        user.click("read");
        user.click("nextPage");
        QTRY_COMPARE(user.cell("elements", 0), "100");
        QCOMPARE(user.find<QPlainTextEdit>("value").toPlainText(), "{\n  \"n\": 101\n}");
        user.choose("valueFormat", "Hex");
        KC_VERIFY_MENTIONS(user.find<QPlainTextEdit>("value").toPlainText(), "7b 22 6e");

        server.call({"RPUSH", "jobs", "more"});
        user.click("measureAgain");
        QTRY_COMPARE(user.text("keyLength"), "20,001 items");
        if (user.text("keySize").contains("sampled")) {
            user.click("refine");
            QTRY_VERIFY(user.text("keySize").contains("modelled"));
        }
        QCOMPARE(server.callsOf("scan"), 0);
    }

    void problemsAreShownInPlace()
    {
        TestServer server;
        fillMixed(server, 100'000);
        WindowDriver user;
        user.type("address", "http://x\n");
        KC_VERIFY_MENTIONS(user.text("connectProblem"), "scheme");
        user.type("address", QString("127.0.0.1:%1\n").arg(freePort()));
        QTRY_VERIFY(user.text("connectProblem").contains("refused"));
        user.connectTo(server.url());

        user.choose("pace", "Gentle pace");
        user.click("scan");
        QTRY_VERIFY(!user.cell("worst", 0).isEmpty() && user.text("scanStatus").contains("left"));
        user.click("pause");
        KC_VERIFY_MENTIONS(user.text("scanStatus"), "Paused");
        user.click("pause");
        user.click("stop");
        QTRY_VERIFY(user.text("scanStatus").contains("Partial result"));

        const auto first = user.instance().scan().ledger();
        user.click("scan");
        QTRY_VERIFY(user.instance().scan().ledger() != first);
        server.signal(SIGKILL);
        QTRY_VERIFY_WITH_TIMEOUT(user.banner().contains("was closed"), 20'000);
        user.awaitViews();
        KC_VERIFY_MENTIONS(user.text("scanStatus"), "Partial result");
        const int64_t kept = user.instance().views().totals()->all.keys;
        QVERIFY(kept > 0);

        user.scan();
        KC_VERIFY_MENTIONS(user.banner(), "refused");
        QCOMPARE(user.instance().views().totals()->all.keys, kept);
    }

    void aRiskIsAskedAbout()
    {
        TestServer server({"--rename-command", "CLIENT", ""});
        const Traffic traffic(server.endpoint(), Batch().addUnmarked({"GET", "k"}), 1ms);
        WindowDriver user;
        user.connectTo(server.url());
        user.showView("Hot keys");
        user.click("watch");
        QTRY_VERIFY(user.window().findChild<QMessageBox*>());
        QCOMPARE(server.callsOf("monitor"), 0);
        user.click("agree");
        QTRY_COMPARE(user.cell("hotKeys", 0), "k");
    }

    void theDemoOpensBesideAnotherServerAndEndsWithItsTab()
    {
        TestServer server;
        server.call({"SET", "mine", "v"});
        WindowDriver user;
        user.connectTo(server.url());
        user.scan();
        user.click("newConnection");
        user.click("demo");
        QTRY_VERIFY_WITH_TIMEOUT(user.window().currentInstance(), 60'000);
        user.scan();
        std::set<KeyType> bigTypes;
        for (const ListedKey& key : user.instance().views().totals()->worst) {
            if (Thresholds().severity(key.facts) > Severity::None)
                bigTypes.insert(key.facts.type);
        }
        QCOMPARE(bigTypes.size(), 6U);
        QCOMPARE(user.cell("families", 0), "session:*");

        const QString socket = user.instance().endpoint().socketPath;
        auto& tabs = user.find<QTabWidget>("instances");
        QTest::mouseClick(tabs.tabBar()->tabButton(1, QTabBar::RightSide), Qt::LeftButton);
        QTRY_VERIFY(!QFileInfo::exists(socket));
        QCOMPARE(user.cell("worst", 0), "mine");
    }

    void theDemoEndsAfterACrash()
    {
        const QTemporaryDir scratch;
        QProcess program;
        program.setEnvironment(QProcess::systemEnvironment()
                               << "TMPDIR=" + scratch.path() << "XDG_DATA_HOME=" + scratch.filePath("data"));
        program.start(KEYCLEAVE_BIN "/keycleave", {"--demo"});
        const auto demoFolders = [&] { return QDir(scratch.path()).entryInfoList({"keycleave-*"}); };
        QTRY_COMPARE(demoFolders().size(), 1);
        JobControl control;
        Connection connection({.socketPath = demoFolders()[0].filePath() + "/redis.sock"}, control);
        QTRY_VERIFY(connection.open());
        program.kill();
        program.waitForFinished();
        QTRY_VERIFY(!connection.call({"PING"}));
        QTRY_COMPARE(demoFolders().size(), 0);
    }
};

QTEST_MAIN(WindowTest)
#include "tst_window.moc"
