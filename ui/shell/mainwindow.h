#pragma once

#include "core/store/preferences.h"

#include <QMainWindow>
#include <QTabWidget>

namespace kc::ui {

class Instance;
class StartPage;

// A tab for each server, and the preferences that they share.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    MainWindow();

    void openDemo();
    void openUrl(const QString& url);
    Instance* currentInstance() const;

private:
    void addMenus();
    StartPage* addStartPage();
    StartPage* idleStartPage();
    void insertTab(int index, QWidget* page, const QString& title);
    void closeTab(int index);
    void showCurrentTab();
    void editThresholds();
    void applyPreferences();

    Preferences m_preferences = Preferences::load();
    QTabWidget* m_tabs = nullptr;
    QAction* m_gb18030 = nullptr;
};

} // namespace kc::ui
