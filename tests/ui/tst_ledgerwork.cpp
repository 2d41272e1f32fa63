#include "core/store/database.h"
#include "core/store/notes.h"
#include "tests/ui/wizarddriver.h"
#include "ui/ledger/notesdialog.h"
#include "ui/session/evidence.h"
#include "ui/session/worklist.h"

using namespace kc;
using namespace kc::test;
using namespace kc::ui;

namespace {

class Worker : public WizardDriver {
public:
    void openLedger(const QString& url)
    {
        connectTo(url);
        scan();
        showView("Ledger");
    }

    QString ledger(int row, KeyColumn column) { return cell("ledger", row, static_cast<int>(column)); }

    QString names()
    {
        awaitViews();
        QStringList found;
        for (int row = 0; !cell("ledger", row).isEmpty(); ++row)
            found << cell("ledger", row);
        return found.join(u' ');
    }

    static void openMenu(QWidget& surface, const QPoint& position)
    {
        QContextMenuEvent request(QContextMenuEvent::Mouse, position, surface.mapToGlobal(position));
        QCoreApplication::sendEvent(&surface, &request);
    }

    void openRowMenu(int row)
    {
        clickRow("ledger", row);
        auto& table = find<QTableView>("ledger");
        openMenu(*table.viewport(), table.visualRect(table.model()->index(row, 0)).center());
    }

    // In the menu that is open. Gives the entry's text.
    QString pickEntry(const char* name)
    {
        auto& action = find<QAction>(name);
        const QPointer menu = qobject_cast<QMenu*>(action.parent());
        QString text = action.text();
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(&action).center());
        waitUntil([&] { return !menu; }, "the menu to close");
        return text;
    }

    // The keys that the remedy's dialog is opened on.
    std::set<KeyRef> pickRemedy(const char* name, RemedyKind kind)
    {
        std::optional<RemedyRequest> offered;
        const QObject listening;
        QObject::connect(&instance().workList(), &WorkList::remedyOffered, &listening,
                         [&](const RemedyRequest& request) { offered = request; });
        pickEntry(name);
        waitUntil([&] { return offered && offered->kind == kind; }, "the remedy", 10s);
        for (QDialog* dialog : window().findChildren<QDialog*>())
            dialog->reject();
        return {std::from_range, offered->keys};
    }

    void saveNote()
    {
        const QPointer dialog = &find<NotesDialog>();
        click("saveNote");
        waitUntil([&] { return !dialog; }, "the note to be saved");
        awaitViews();
    }
};

void fillCarts(TestServer& server)
{
    for (const char* name : {"cart:1", "cart:2", "cart:3"})
        server.call({"SETRANGE", name, std::string("2000") + name[5] + "00", "x"});
    server.call({"SET", "cart:1:note", "small"});
    server.call({"SET", "flag", "v"});
}

} // namespace

class LedgerWorkTest : public QObject {
    Q_OBJECT
private slots:
    void prioritiesFollowTheTraffic()
    {
        TestServer server;
        fillCarts(server);
        const Traffic traffic(server.endpoint(), Batch().addUnmarked({"STRLEN", "cart:1"}).addUnmarked({"GET", "flag"}),
                              1ms);
        Worker user;
        user.openLedger(server.url());
        user.sortBy(KeyColumn::Priority);
        QCOMPARE(user.ledger(0, KeyColumn::Priority) + user.ledger(0, KeyColumn::Reason), "P3big");
        user.showView("Hot keys");
        user.click("watch");
        user.showView("Ledger");
        QTRY_COMPARE(user.ledger(0, KeyColumn::Priority), "P0");
        QCOMPARE(user.ledger(0, KeyColumn::Reason), "big, hot");
        QCOMPARE(user.ledger(1, KeyColumn::Priority), "P1");
        user.choose("filterPriority", "P0 to P1");
        QCOMPARE(user.names(), "cart:1 flag");
        user.clickRow("ledger", 1);
        KC_VERIFY_MENTIONS(user.text("workReason"), "P1: hot (");
    }

    void triageAloneRaisesPriorities()
    {
        TestServer server({"--slowlog-log-slower-than", "1000"});
        server.lua("for i = 1, 90000 do redis.call('hset', 'stock', i, i) end");
        server.call({"SET", "flag", "v"});
        Worker user;
        user.openLedger(server.url());
        QCOMPARE(user.ledger(0, KeyColumn::Priority), "P3");
        server.call({"SLOWLOG", "RESET"});
        server.send(Batch().addUnmarked({"HGETALL", "stock"}));
        // Hot by its share of the calls alone.
        const Traffic traffic(server.endpoint(), Batch().addUnmarked({"GET", "flag"}), 2ms);
        user.instance().evidence().startTriage();
        QTRY_COMPARE_WITH_TIMEOUT(user.ledger(0, KeyColumn::Priority), "P0", 10'000);
        QCOMPARE(user.ledger(0, KeyColumn::Reason), "big, slow, read whole");
        QCOMPARE(user.ledger(0, KeyColumn::SlowHits) + user.ledger(0, KeyColumn::Clients), "11");
        QVERIFY(!user.find<QTableView>("ledger").isColumnHidden(static_cast<int>(KeyColumn::SlowHits)));
        QCOMPARE(user.ledger(1, KeyColumn::Priority), "P1");
        KC_VERIFY_MENTIONS(user.ledger(1, KeyColumn::Reason), "hot");
    }

    void notesLastAndAreExported()
    {
        TestServer server;
        fillCarts(server);
        Worker user;
        user.openLedger(server.url());
        QVERIFY(user.find("filterOwner").isHidden());
        user.click("allNotes");
        QVERIFY(!user.find("saveNote").isEnabled());
        user.type("noteTarget", " cart:* ");
        user.type("noteOwner", "<b>Checkout</b>");
        user.type("noteEndpoint", QString(301, u'x'));
        user.click("saveNote");
        QTRY_VERIFY(user.callout("noteProblem").contains("Shorten it to 300"));
        user.type("noteEndpoint", "GET /cart");
        user.saveNote();
        QCOMPARE(user.ledger(0, KeyColumn::Owner), "<b>Checkout</b>");

        user.choose("filterPriority", "P0 to P3");
        user.sortBy(KeyColumn::Name);
        QCOMPARE(user.names(), "cart:1 cart:2 cart:3");
        user.openRowMenu(1);
        user.pickEntry("offerNote");
        user.type("noteText", "until March");
        user.tick("noteAccepted");
        // Meanwhile, somebody at the command line.
        must(notes::change(must(notes::scopeOf({.url = server.url()})), NoteTarget::ofKey({0, "cart:2"}),
                           {.owner = "Ann"}));
        user.saveNote();
        QCOMPARE(user.names(), "cart:1 cart:3");
        QCOMPARE(user.text("workNote"), "Accepted · Owner: Ann · Endpoint: GET /cart · until March");

        user.restart();
        user.openLedger(server.url());
        user.choose("filterOwner", "No owner");
        QCOMPARE(user.names(), "flag");
        user.choose("filterOwner", "Ann");
        QCOMPARE(user.names(), "cart:2");
        user.saveWith("exportCsv", user.scratchFile("keys.csv"));
        const CsvRecord record = readCsv(readFile(user.scratchFile("keys.csv"))).at(0);
        QCOMPARE(
            (QStringList{record["priority"], record["owner"], record["endpoint"], record["note"], record["accepted"]}),
            (QStringList{"P3", "Ann", "GET /cart", "until March", "true"}));

        user.click("allNotes");
        user.clickRow("notes", 1);
        QCOMPARE(user.find<QLineEdit>("noteText").text(), "until March");
        user.click("removeNote");
        QTRY_COMPARE(user.names(), "");
        QCOMPARE(user.cell("notes", 0) + user.cell("notes", 1), "cart:*");
    }

    void aDamagedStoreIsNamedAndKept()
    {
        TestServer server;
        fillCarts(server);
        Worker user;
        QFile store(Database::path());
        QVERIFY(store.open(QIODevice::WriteOnly) && store.write("not a database") > 0 && store.flush());
        user.openLedger(server.url());
        QTRY_VERIFY(user.banner().contains("notes cannot be read"));
        user.clickRow("ledger", 0);
        user.click("editNote");
        user.type("noteOwner", "me\n");
        QTRY_VERIFY(user.callout("noteProblem").contains("is damaged"));
        QCOMPARE(readFile(Database::path()), "not a database");
    }

    void rowsTilesAndSelectionsLeadToRemedies()
    {
        TestServer server;
        fillCarts(server);
        Worker user;
        user.openWritable(server.url());
        user.scan();
        user.showView("Ledger");
        user.sortBy(KeyColumn::Name);
        QVERIFY(!user.find("selectionRemedies").isEnabled());
        user.openRowMenu(1);
        QVERIFY(!user.window().findChild<QAction*>("offerTrim"));
        QVERIFY(user.pickRemedy("offerExpire", RemedyKind::Expire) == (std::set<KeyRef>{{0, "cart:1:note"}}));
        user.click("rowRemedies");
        QVERIFY(user.pickRemedy("offerCopies", RemedyKind::Copies) == (std::set<KeyRef>{{0, "cart:1:note"}}));

        user.type("filterText", "cart:1\n");
        user.awaitViews();
        user.click("selectionRemedies");
        QCOMPARE(user.find<QAction>("offerDelete").text(), "Delete 2 keys safely…");
        QVERIFY(user.pickRemedy("offerDelete", RemedyKind::Delete)
                == (std::set<KeyRef>{{0, "cart:1"}, {0, "cart:1:note"}}));

        // As a glob, "cart:*" would take cart:1:note too.
        user.showView("Overview");
        QCOMPARE(user.cell("families", 0), "cart:*");
        Worker::openMenu(*user.find<QTableView>("families").viewport(), {5, 5});
        QVERIFY(user.pickRemedy("offerArchive", RemedyKind::Archive)
                == (std::set<KeyRef>{{0, "cart:1"}, {0, "cart:2"}, {0, "cart:3"}}));

        user.showView("Treemap");
        auto& map = user.find<TreemapView>();
        Worker::openMenu(map, tileTitled(map, "cart:3"));
        QVERIFY(user.pickRemedy("offerDelete", RemedyKind::Delete) == (std::set<KeyRef>{{0, "cart:3"}}));
        QCOMPARE(server.number({"DBSIZE"}), 5);
    }

    void tooLargeASelectionIsRefused()
    {
        TestServer server;
        server.lua("for i = 0, 100000 do redis.call('set', 'k:' .. i, 'v') end");
        Worker user;
        user.openLedger(server.url());
        user.type("filterText", "k:\n");
        user.awaitViews();
        user.click("selectionRemedies");
        QCOMPARE(user.pickEntry("offerExpire"), "Set a TTL on 100,001 keys…");
        KC_VERIFY_MENTIONS(user.banner(), "up to 100,000 keys");
    }
};

QTEST_MAIN(LedgerWorkTest)
#include "tst_ledgerwork.moc"
