#pragma once

#include "ui/split/evidenceview.h"
#include "ui/split/progressview.h"
#include "ui/split/questionview.h"
#include "ui/split/routediagram.h"

namespace kc::ui {

// A job's steps, one at a time: what it will do, how far it is, or what it found. It follows the step that runs.
class StepPage : public QWidget {
    Q_OBJECT
public:
    StepPage(JobController& job, bool isDemo);

    Step shownStep() const { return m_shown; }
    void showStep(Step step);
    // The step that last ran, or else the one that is next.
    Step latestStep() const;

signals:
    void shownStepChanged();

private:
    QWidget* makeStepCard();
    void followJob();
    void showList();
    void showDetails();
    void showOutcome(const StepReport* report);

    JobController& m_job;
    Step m_shown;
    std::optional<Step> m_followed;
    CellTable* m_steps;
    RouteDiagram* m_routes = new RouteDiagram;
    QLabel* m_title = makeHeading({}, 1.35);
    QPushButton* m_pause = makeButton({}, "pauseStep");
    QPushButton* m_stop = makeButton(tr("Stop"), "stopStep");
    QLabel* m_purpose = makeParagraph({}, "muted");
    ProgressView* m_progress = new ProgressView;
    Callout* m_outcome = new Callout("stepOutcome");
    QuestionView* m_question;
    EvidenceView* m_evidence = new EvidenceView;
    QLabel* m_next = makeParagraph();
    QWidget* m_nextPanel;
    QTimer m_clock; // for the time since the switch
};

} // namespace kc::ui
