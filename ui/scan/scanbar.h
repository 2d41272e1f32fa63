#pragma once

#include "ui/base/widgets.h"
#include "ui/scan/pacechoice.h"
#include "ui/session/instance.h"

#include <QLineEdit>
#include <QProgressBar>

namespace kc::ui {

// Chooses what to scan, starts and stops it, and shows how far it is.
class ScanBar : public QWidget {
    Q_OBJECT
public:
    explicit ScanBar(Instance& instance);

    void start() { startScan(false); }
    std::optional<int> database() const; // none means all
    Pace pace() const { return static_cast<Pace>(m_pace->currentIndex()); }

private:
    void startScan(bool mayRefreshKeys);
    void listDatabases();
    void showProgress();
    void showOutcome();

    Instance& m_instance;
    QComboBox* m_database = new Choice;
    QLineEdit* m_match = new QLineEdit;
    QComboBox* m_pace = makePaceChoice();
    QPushButton* m_scan = makeButton(tr("Scan"), "scan", "primary");
    QPushButton* m_pause = makeButton(tr("Pause"), "pause");
    QPushButton* m_stop = makeButton(tr("Stop"), "stop");
    ElidedLabel* m_status = new ElidedLabel;
    ElidedLabel* m_detail = new ElidedLabel("muted");
    QProgressBar* m_progress = new QProgressBar;
    bool m_hasStarted = false;
};

} // namespace kc::ui
