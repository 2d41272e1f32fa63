#include "ui/split/steppage.h"

#include "ui/base/theme.h"
#include "ui/split/jobtext.h"
#include "ui/split/situationview.h"

namespace kc::ui {
namespace {

bool isPast(const JobRecord& job, Step step)
{
    const Phase phase = job.state.phase;
    if (step == Step::Rollback)
        return phase == Phase::RolledBack;
    if (phase <= Phase::Purged)
        return !job.nextStep() || step < *job.nextStep();
    const JobEvent* event = lastEvent(job, step);
    return event && event->outcome == JobEvent::Outcome::Done;
}

Cell stateCell(const JobController& job, Step step)
{
    const auto badge = [](const QString& text, const QColor& color) {
        return Cell{text, {}, Cell::Look::Badge, color};
    };
    if (job.runningStep() == step)
        return job.isPaused() ? badge(QObject::tr("paused"), colors::warning())
                              : badge(QObject::tr("running"), colors::accent());
    if (const StepReport* report = job.reportOf(step); report && report->error && job.lastStep() == step) {
        if (report->question)
            return badge(QObject::tr("needs you"), colors::warning());
        return outcomeCell(report->error->kind == Error::Kind::Stopped ? JobEvent::Outcome::Stopped
                                                                       : JobEvent::Outcome::Failed);
    }
    if (isPast(job.job(), step))
        return outcomeCell(JobEvent::Outcome::Done);
    return !job.runningStep() && job.job().nextStep() == step ? badge(QObject::tr("next"), colors::muted()) : Cell();
}

QString endingText(const JobRecord& job)
{
    if (job.state.phase == Phase::RolledBack)
        return QObject::tr("Nothing: the job is rolled back, and the application uses the source.");
    return QObject::tr("Nothing: the split is complete. The final form under Application code needs no marker.");
}

} // namespace

StepPage::StepPage(JobController& job, bool isDemo)
    : m_job(job)
    , m_shown(latestStep())
    , m_steps(new CellTable("steps", {{tr("Step"), 0, Qt::AlignLeft}, {tr("State"), 11, Qt::AlignLeft}}))
    , m_question(new QuestionView(job))
    , m_nextPanel(makePanel(column({makeHeading(tr("What comes next")), m_next})))
{
    m_steps->setAccessibleName(tr("Steps of the job"));
    m_steps->horizontalHeader()->hide();
    m_steps->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QVBoxLayout* side = column({makeCard(column({makeHeading(tr("Steps")), m_steps}))});
    side->addWidget(makeCard(column({new SituationView(job, isDemo)})), 1);
    side->setSpacing(Gap);
    QWidget* sidePanel = makePanel(side);
    sidePanel->setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 42);
    QVBoxLayout* centre = column({makeCard(column({m_routes}))});
    centre->addWidget(makeStepCard(), 1);
    centre->setSpacing(Gap);
    QHBoxLayout* layout = row({sidePanel});
    layout->addLayout(centre, 1);
    layout->setSpacing(Gap);
    setLayout(layout);

    connect(m_steps, &CellTable::rowPicked, this, [this](int index) { showStep(static_cast<Step>(index)); });
    connect(m_pause, &QPushButton::clicked, this, [this] { m_job.setPaused(!m_job.isPaused()); });
    connect(m_stop, &QPushButton::clicked, &job, &JobController::stop);
    connect(&job, &JobController::changed, this, &StepPage::followJob);
    connect(&job, &JobController::alarmed, this, [this] { showStep(latestStep()); });
    connect(&m_clock, &QTimer::timeout, this, &StepPage::showDetails);
    m_clock.start(1s);
    followJob();
}

QWidget* StepPage::makeStepCard()
{
    m_title->setObjectName("stepTitle");
    m_title->setMinimumHeight(m_stop->sizeHint().height() + 4);
    m_purpose->setObjectName("stepPurpose");
    m_next->setObjectName("whatIsNext");
    m_nextPanel->layout()->setSpacing(4);
    m_stop->setToolTip(plainToolTip(tr("Nothing is lost. Running the step again resumes it.")));
    QVBoxLayout* details = column({m_purpose, m_progress, m_outcome, m_question, m_evidence, nullptr});
    details->setSpacing(Gap + 4);
    QVBoxLayout* contents = column();
    contents->addLayout(row({m_title, nullptr, m_pause, m_stop}));
    contents->addWidget(makeScrolling(details), 1);
    contents->addWidget(m_nextPanel);
    return makeCard(contents);
}

Step StepPage::latestStep() const
{
    if (const std::optional<Step> step = m_job.runningStep() ? m_job.runningStep() : m_job.lastStep())
        return *step;
    return m_job.job().nextStep().value_or(m_job.job().state.phase == Phase::RolledBack ? Step::Rollback : Step::Purge);
}

void StepPage::showStep(Step step)
{
    const bool isNew = std::exchange(m_shown, step) != step;
    showList();
    showDetails();
    if (isNew)
        emit shownStepChanged();
}

void StepPage::followJob()
{
    const std::optional<Step> running = m_job.runningStep();
    const bool hasStarted = std::exchange(m_followed, running) != running && running;
    m_routes->display(m_job.job(), m_job.needsWritersStopped());
    showStep(hasStarted ? *running : m_shown);
}

void StepPage::showList()
{
    CellRows rows;
    for (const Step step : {Step::Copy, Step::Verify, Step::Switch, Step::Retire, Step::Purge, Step::Rollback}) {
        const Cell state = stateCell(m_job, step);
        if (step != Step::Rollback || !state.text.isEmpty() || m_shown == step)
            rows.push_back({{stepTitle(step)}, state});
    }
    m_steps->setRows(std::move(rows), static_cast<int>(m_shown));
    m_steps->fitHeightToRows();
}

void StepPage::showDetails()
{
    const JobRecord& job = m_job.job();
    const bool isRunning = m_job.runningStep() == m_shown;
    const StepReport* report = isRunning ? nullptr : m_job.reportOf(m_shown);
    m_title->setText(stepTitle(m_shown));
    m_purpose->setText(stepPurpose(m_shown));
    m_pause->setText(m_job.isPaused() ? tr("Resume") : tr("Pause"));
    setRole(*m_pause, m_job.isPaused() ? "primary" : "");
    for (QWidget* widget : std::initializer_list<QWidget*>{m_pause, m_stop, m_progress})
        widget->setVisible(isRunning);
    m_progress->display(m_job.progress(), m_job.isPaused());
    m_evidence->setVisible(!isRunning);
    m_evidence->display(job, m_shown, report);
    const bool isAsking = report && m_job.lastStep() == m_shown && !m_job.runningStep();
    m_question->display(isAsking ? report->question : std::nullopt);

    if (const QString& alarm = m_job.progress().alarm; isRunning && m_job.isPaused() && !alarm.isEmpty())
        m_outcome->showCaution(tr("%1\nThe step has paused itself. Resume it, or roll back.").arg(alarm));
    else
        showOutcome(report);
    m_nextPanel->setVisible(!m_job.runningStep());
    m_next->setText(job.nextStep() ? describeAction(job, *job.nextStep()) : endingText(job));
}

void StepPage::showOutcome(const StepReport* report)
{
    if (!report || !report->error)
        m_outcome->hide();
    else if (report->error->kind == Error::Kind::Stopped)
        m_outcome->showNotice(tr("Stopped. Nothing is lost: running the step again resumes it."));
    else if (report->question)
        m_outcome->showCaution(report->error->message);
    else
        m_outcome->showProblem(report->error->message);
}

} // namespace kc::ui
