#pragma once

#include "core/journal/journal.h"
#include "core/store/connections.h"
#include "tests/ui/windowdriver.h"
#include "ui/split/previewpage.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QMessageBox>

namespace kc::test {

// A user of the split wizard.
class WizardDriver : public WindowDriver {
public:
    void openDemo()
    {
        click("demo");
        awaitConnection();
    }

    // Through a saved connection that allows writing.
    void openWritable(const QString& url)
    {
        Profile profile{.name = "Shop", .url = url, .writable = true};
        must(connections::save(profile));
        window().openUrl(profile.name);
        awaitConnection();
    }

    void awaitConnection()
    {
        waitUntil([this] { return window().currentInstance() != nullptr; }, "the connection");
    }

    void split(const QString& key)
    {
        type("lookUp", key + u'\n');
        click("split");
        awaitSource();
    }

    void awaitSource()
    {
        waitUntil([this] { return !text("sourceSummary").startsWith("Looking"); }, "the look at the source");
    }

    // Gives the text of the entry that it picks.
    QString splitFromMenu(QWidget& surface, const QPoint& position)
    {
        QContextMenuEvent request(QContextMenuEvent::Mouse, position, surface.mapToGlobal(position));
        QCoreApplication::sendEvent(&surface, &request);
        const QPointer menu = &find<QMenu>("splitMenu");
        QString entry = menu->actions().first()->text();
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(menu->actions().first()).center());
        waitUntil([&] { return !menu; }, "the menu to close");
        awaitSource();
        return entry;
    }

    // Radio buttons and check boxes answer only on their words.
    void tick(const QString& name) { QTest::mouseClick(&find(name), Qt::LeftButton, {}, {8, find(name).height() / 2}); }
    bool canGoOn() { return find("next").isEnabled(); }
    QString nextAction() { return find<QPushButton>("next").text(); }

    void preview()
    {
        click("next");
        waitUntil([this] { return !find<ui::PreviewPage>().findChild<QWidget*>("progressActivity")->isVisible(); },
                  "the preview");
    }

    void keepPlan()
    {
        click("next");
        waitUntil([this] { return find("code").isVisible(); }, "the code");
    }

    void goToRun()
    {
        preview();
        keepPlan();
        click("next");
    }

    // To a question that has these words in it.
    void agree(const QString& words = {})
    {
        const QPointer box = &find<QMessageBox>();
        if (!box->text().contains(words))
            throw std::runtime_error("asked instead: " + box->text().toStdString());
        click("agree");
        waitUntil([&] { return !box; }, "the question to close");
    }

    // Presses a step's button, agrees if asked, and gives what went wrong, if anything.
    QString run(const QString& button = "next")
    {
        click(button);
        if (window().findChild<QMessageBox*>())
            agree();
        return awaitStep();
    }

    QString awaitStep()
    {
        waitUntil([this] { return !instance().jobs().isAnyRunning(); }, "the step", 120s);
        return callout("stepOutcome");
    }

    static JobRecord newestJob() { return journal::list().jobs.at(0); }
};

} // namespace kc::test
