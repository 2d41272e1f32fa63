#pragma once

#include "ui/session/remedies.h"
#include "ui/split/codeview.h"
#include "ui/split/progressview.h"

namespace kc::ui {

// One remedy's job: its progress, what its last step found, and the steps that are open.
class RemedyJobView : public QWidget {
    Q_OBJECT
public:
    RemedyJobView(Instance& instance, QString id);

signals:
    void closeWanted();

private:
    const Remedies::State& state() const { return m_instance.remedies().stateOf(m_id); }
    void display();
    void showOutcome();
    void showButtons();

    Instance& m_instance;
    QString m_id;
    QLabel* m_phase = makeHeading({});
    QLabel* m_effect = makeParagraph();
    ProgressView* m_progress = new ProgressView;
    QWidget* m_progressCard = makeCard(column({m_progress}));
    Callout* m_outcome = new Callout("remedyOutcome");
    QLabel* m_hint = makeParagraph({}, "muted");
    CodeView* m_code = nullptr; // for copies
    QPushButton* m_stop = makeButton(tr("Stop"), "stopRemedy");
    QPushButton* m_resume = makeButton({}, "resumeRemedy", "primary");
    QPushButton* m_undo = makeButton(tr("Undo"), "undoRemedy");
    QPushButton* m_purge = makeButton({}, "purgeRemedy");
    QPushButton* m_close = makeButton(tr("Close"), "closeRemedy");
};

} // namespace kc::ui
