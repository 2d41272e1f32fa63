#pragma once

#include "core/triage/triagereport.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

#include <QStackedWidget>

namespace kc::ui {

class KeyUseView;
class SurveyView;

// The verdict of a triage, above the keys and figures that it rests on.
class TriagePage : public QWidget {
    Q_OBJECT
public:
    explicit TriagePage(Instance& instance);

private:
    QWidget* makeVerdictCard();
    QWidget* makeEvidenceCard();
    void showProgress();
    void showReport();
    void showSuspects();
    void showShards();
    void showSurveys();
    void pick(int row);
    void exportCsv();

    Instance& m_instance;
    std::shared_ptr<const TriageReport> m_report;
    QString m_reportTime;
    std::optional<size_t> m_cutRow; // picked, though it names no key to select
    QPushButton* m_start = makeButton({}, "triage", "primary");
    QPushButton* m_export = makeButton(tr("Export CSV…"), "exportTriage");
    ElidedLabel* m_status = new ElidedLabel("muted");
    QLabel* m_verdict = makeHeading({}, 1.35);
    QLabel* m_explanation = makeParagraph();
    Callout* m_gaps = new Callout("triageGaps");
    QTabBar* m_tabs = makeTabBar("triageViews");
    QStackedWidget* m_views = new QStackedWidget;
    CellTable* m_suspects;
    QLabel* m_reason = makeParagraph();
    KeyUseView* m_use;
    CellTable* m_shards;
    std::map<HeatSource, SurveyView*> m_surveys;
};

} // namespace kc::ui
