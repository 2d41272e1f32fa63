#pragma once

#include "tests/support/fixtures.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"
#include "ui/shell/mainwindow.h"
#include "ui/treemap/treemapview.h"

namespace kc::test {

// Works the real window with the mouse and keyboard. Anything that does not happen in time throws.
class WindowDriver {
public:
    WindowDriver();

    ui::MainWindow& window() { return *m_window; }
    ui::Instance& instance() { return *m_window->currentInstance(); }
    void restart();

    // In the current tab, or else anywhere in the window.
    template <typename Widget = QWidget>
    Widget& find(const QString& name = {})
    {
        Widget* found = m_window->findChild<QTabWidget*>("instances")->currentWidget()->findChild<Widget*>(name);
        found = found ? found : m_window->findChild<Widget*>(name);
        if (!found)
            throw std::runtime_error("no widget " + name.toStdString());
        return *found;
    }

    void click(const QString& name);
    void type(const QString& name, const QString& text);
    void choose(const QString& name, const QString& item);
    void showTab(const QString& bar, const QString& title);
    void showView(const QString& title) { showTab("views", title); }
    void clickRow(const QString& table, int row);
    void sortBy(KeyColumn column);
    QString text(const QString& label) { return find<QLabel>(label).text(); }
    QString cell(const QString& table, int row, int column = 0);
    QString callout(const QString& name) { return find<ui::Callout>(name).text(); }
    QString banner() { return callout("banner"); }

    void connectTo(const QString& url);
    void scan();
    void awaitViews();

    // Clicks the button, gives its dialog a path, and waits for the outcome.
    void saveWith(const QString& button, const QString& path);
    // The same, without waiting for more than the dialog.
    void pickFileWith(const QString& button, const QString& path);
    QString scratchFile(const QString& name) const { return m_home.filePath(name); }

private:
    QTemporaryDir m_home;
    std::unique_ptr<ui::MainWindow> m_window;
};

QPoint tileTitled(ui::TreemapView& map, const QString& title);

} // namespace kc::test
