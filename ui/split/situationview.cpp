#include "ui/split/situationview.h"

#include "core/base/units.h"

namespace kc::ui {
namespace {

QString adviceForRunningWriters(const JobRecord& job)
{
    if (job.state.phase == Phase::RolledBack)
        return QObject::tr("Writers can run. They use the source, as before.");
    if (job.plan.dualWrites)
        return QObject::tr("Writers can keep running, as long as all of them follow the marker.");
    if (job.state.phase < Phase::Switched)
        return QObject::tr("Writers can run for now. You will be asked to stop them for the last pass.");
    return QObject::tr("Writers can start again, if they follow the marker.");
}

} // namespace

SituationView::SituationView(JobController& job, bool isDemo)
    : m_job(job)
    , m_isDemo(isDemo)
{
    m_marker->setObjectName("marker");
    m_activity->setObjectName("sourceActivity");
    m_age->setObjectName("sinceSwitch");
    QSizePolicy keepsItsPlace = m_look->sizePolicy();
    keepsItsPlace.setRetainSizeWhenHidden(true);
    m_look->setSizePolicy(keepsItsPlace);
    QVBoxLayout* layout = column({makeHeading(tr("The application")), m_marker, m_writers});
    layout->addLayout(row({makeHeading(tr("The source (the old key)")), nullptr, m_look}));
    layout->addWidget(m_activity);
    layout->addWidget(m_age);
    layout->addStretch(1);
    layout->setSpacing(6);
    setLayout(column({makeScrolling(layout)}));

    connect(m_look, &QPushButton::clicked, &job, &JobController::look);
    connect(&job, &JobController::changed, this, &SituationView::showWriters);
    connect(&job, &JobController::changed, this, &SituationView::showSource);
    connect(&m_clock, &QTimer::timeout, this, &SituationView::showSource);
    m_clock.start(1s);
    showWriters();
    showSource();
}

void SituationView::showWriters()
{
    const JobRecord& job = m_job.job();
    m_marker->setText(markerMeaning(job.state.marker));
    if (!m_job.needsWritersStopped())
        m_writers->showNotice(adviceForRunningWriters(job));
    else if (m_isDemo)
        m_writers->showCaution(tr("Keep every writer stopped. The demo has stopped its own."));
    else
        m_writers->showCaution(tr("Keep every writer stopped, until it says here that they can start again."));
}

void SituationView::showSource()
{
    const StepReport* status = m_job.reportOf(Step::Observe);
    if (m_job.isLooking())
        m_activity->setText(tr("Watching whether it is read or written…"));
    else if (m_job.runningStep())
        m_activity->setText(tr("Its use is checked when this step ends."));
    else if (status && status->activity)
        m_activity->setText(status->activity->text());
    else
        m_activity->setText(status && status->error ? status->error->message : tr("Its use has not been checked."));
    m_look->setVisible(!m_job.isLooking() && !m_job.runningStep());
    const std::optional<Seconds> age = m_job.job().timeSinceSwitch();
    showIfAny(*m_age, age ? tr("The switch was %1 ago.").arg(formatDuration(*age)) : QString());
}

} // namespace kc::ui
