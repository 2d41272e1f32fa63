#include "ui/remedy/remedyjobview.h"

#include "core/remedy/copies.h"

namespace kc::ui {

RemedyJobView::RemedyJobView(Instance& instance, QString id)
    : m_instance(instance)
    , m_id(std::move(id))
{
    Remedies& remedies = instance.remedies();
    const RemedyPlan& plan = state().report.job.plan;
    m_phase->setObjectName("remedyPhase");
    m_purge->setText(plan.parksKeys() ? tr("Purge…") : tr("Finish…"));
    for (QPushButton* button : {m_stop, m_resume, m_undo, m_purge, m_close})
        button->setAutoDefault(false);
    QVBoxLayout* layout = column();
    layout->setSpacing(Gap);
    layout->addLayout(row({makeHeading(remedyTitle(plan.kind), 1.25), nullptr, m_phase}));
    for (QWidget* part : std::initializer_list<QWidget*>{m_effect, m_progressCard, m_outcome, m_hint})
        layout->addWidget(part);
    if (plan.kind == RemedyKind::Copies) {
        m_code = new CodeView(instance, [this](Language language) {
            return generateCopiesCode(state().report.job, language).value_or(std::vector<GeneratedFile>());
        });
        layout->addWidget(m_code, 1000);
    }
    layout->addStretch(1);
    layout->addLayout(row({m_undo, m_purge, nullptr, m_stop, m_resume, m_close}));
    setLayout(layout);
    setFocusProxy(m_close);
    if (m_code)
        m_code->hide();

    connect(&remedies, &Remedies::changed, this, &RemedyJobView::display);
    connect(m_close, &QPushButton::clicked, this, &RemedyJobView::closeWanted);
    connect(m_stop, &QPushButton::clicked, this, [this, &remedies] { remedies.stop(m_id); });
    connect(m_undo, &QPushButton::clicked, this, [this, &remedies] { remedies.run(m_id, RemedyStep::Undo); });
    connect(m_resume, &QPushButton::clicked, this,
            [this, &remedies] { remedies.run(m_id, *state().report.job.unfinishedStep()); });
    connect(m_purge, &QPushButton::clicked, this, [this, &remedies] {
        askConsent(this, state().report.job.describe(RemedyStep::Purge), m_purge->text().chopped(1),
                   [this, &remedies] { remedies.run(m_id, RemedyStep::Purge); });
    });
    display();
}

void RemedyJobView::display()
{
    const RemedyRecord& job = state().report.job;
    const bool isRunning = state().isRunning;
    m_phase->setText(isRunning ? tr("Running") : job.phaseTitle());
    m_effect->setText(job.describe(isRunning ? *state().lastStep : RemedyStep::Apply));
    m_progressCard->setVisible(isRunning);
    m_progress->display(state().progress);
    const bool showsCode = !isRunning && job.state.phase == RemedyPhase::Applied;
    if (m_code && showsCode && m_code->isHidden())
        m_code->generate();
    if (m_code)
        m_code->setVisible(showsCode);
    showOutcome();
    showButtons();
}

void RemedyJobView::showOutcome()
{
    const RemedyReport& report = state().report;
    QStringList sentences = report.evidence;
    const JobEvent* last = state().lastStep || report.job.history.size() < 2 ? nullptr : &report.job.history.back();
    if (report.error && report.error->kind == Error::Kind::Stopped)
        m_outcome->showCaution(tr("Stopped, and nothing is lost."));
    else if (report.error)
        m_outcome->showProblem((sentences << report.error->message).join(u' '));
    else if (last && last->outcome == JobEvent::Outcome::Failed)
        m_outcome->showProblem(last->text);
    else
        m_outcome->showSuccess(last ? last->text : sentences.join(u' '));

    QString hint;
    if (state().isRunning)
        hint = tr("You can close this: the step goes on for as long as the tab is open.");
    else if (report.job.state.phase == RemedyPhase::Applied)
        hint =
            tr("Undo: %1 The job waits under Jobs for as long as you need.").arg(report.job.describe(RemedyStep::Undo));
    showIfAny(*m_hint, hint);
}

void RemedyJobView::showButtons()
{
    const RemedyRecord& job = state().report.job;
    const bool isIdle = !state().isRunning;
    const std::optional<RemedyStep> unfinished = job.unfinishedStep();
    const auto isOpen = [&](RemedyStep step) { return isIdle && job.isUnderWay() && job.checkOrder(step).has_value(); };
    m_stop->setVisible(!isIdle);
    m_resume->setVisible(isIdle && unfinished && unfinished != RemedyStep::Undo);
    m_resume->setText(job.isUnderWay() ? tr("Resume") : tr("Apply"));
    m_undo->setVisible(isOpen(RemedyStep::Undo));
    m_purge->setVisible(isOpen(RemedyStep::Purge) && unfinished != RemedyStep::Purge);
}

} // namespace kc::ui
