#pragma once

#include "ui/base/widgets.h"
#include "ui/session/jobcontroller.h"

namespace kc::ui {

// Where a job has left the application and the source, and whether writers may run.
class SituationView : public QWidget {
    Q_OBJECT
public:
    SituationView(JobController& job, bool isDemo);

private:
    void showWriters();
    void showSource();

    JobController& m_job;
    bool m_isDemo;
    QLabel* m_marker = makeParagraph();
    Callout* m_writers = new Callout("writers");
    QLabel* m_activity = makeParagraph();
    QLabel* m_age = makeParagraph({}, "muted");
    QPushButton* m_look = makeButton(tr("Look again"), "lookAgain", "link");
    QTimer m_clock;
};

} // namespace kc::ui
