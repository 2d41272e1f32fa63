#pragma once

#include "ui/base/celltable.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

#include <QStackedWidget>

namespace kc::ui {

class HotChart;

class HotPage : public QWidget {
    Q_OBJECT
public:
    HotPage(Instance& instance, std::function<Pace()> pace);

private:
    void start(bool mayRunUnguarded);
    void showProgress();
    void showOutcome();
    void showView();
    void exportCsv();

    Instance& m_instance;
    std::function<Pace()> m_pace;
    qsizetype m_gapsShown = 0;
    QPushButton* m_watch = makeButton(tr("Watch"), "watch", "primary");
    QPushButton* m_follow = makeButton(tr("Reset zoom"), "resetZoom");
    QPushButton* m_export = makeButton(tr("Export CSV…"), "exportHot");
    ElidedLabel* m_status = new ElidedLabel("muted");
    QLabel* m_placeholder = makeParagraph({}, "muted");
    QStackedWidget* m_chartArea = new QStackedWidget;
    HotChart* m_chart;
    CellTable* m_table;
};

} // namespace kc::ui
