#pragma once

#include "core/journal/jobrecord.h"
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

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void addMenus();
    StartPage* addStartPage(const std::optional<JobRecord>& jobToOpen = {});
    StartPage* idleStartPage();
    void insertTab(int index, QWidget* page, const QString& title);
    void closeTab(int index);
    void removeTab(QWidget* page);
    void showJobs();
    void connectAndOpen(const JobRecord& job);
    void showCurrentTab();
    void editThresholds();
    void applyPreferences();

    Preferences m_preferences = Preferences::load();
    QTabWidget* m_tabs = nullptr;
    QAction* m_gb18030 = nullptr;
    bool m_mayStopSteps = false;
};

} // namespace kc::ui
