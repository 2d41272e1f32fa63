#pragma once

#include "ui/browse/adviceview.h"
#include "ui/browse/detailsview.h"
#include "ui/session/instance.h"

namespace kc::ui {

// The details of the selected key, or the advice for it. It examines a key only while it is shown.
class ExaminationView : public QWidget {
    Q_OBJECT
public:
    explicit ExaminationView(Instance& instance);

    void setShowsAdvice(bool showsAdvice);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void showState();
    KeyEvidence evidenceOf(const Selection::State& state) const;
    void examineIfDue();
    void act(AdviceKind kind);

    Instance& m_instance;
    std::optional<Diagnosis> m_diagnosis;
    bool m_showsAdvice = false;
    QTimer m_rest;

    ElidedLabel* m_summary = new ElidedLabel("muted");
    QPushButton* m_again = makeButton(tr("Examine again"), "examineAgain", "link");
    QPushButton* m_cancel = makeButton(tr("Cancel"), "cancelExamination", "link");
    Callout* m_problem = new Callout("examinationProblem");
    ElidedLabel* m_traffic = new ElidedLabel("muted");
    QPushButton* m_watch = makeButton(tr("Watch for 3 s"), "watchKey", "link");
    Callout* m_gaps = new Callout("trafficGaps");
    DetailsView* m_details = new DetailsView;
    AdviceView* m_advice = new AdviceView;
};

} // namespace kc::ui
