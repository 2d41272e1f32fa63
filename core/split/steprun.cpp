#include "core/split/steprun.h"

#include "core/journal/journal.h"
#include "core/split/steps.h"
#include "core/split/survey.h"
#include "core/transfer/retry.h"

#include <QObject>

namespace kc {
namespace {

Status attempt(Session& session, Step step)
{
    constexpr std::array runners{runCopy, runVerify, runSwitch, runRetire, runPurge, runRollback, runObserve};
    KC_TRY(attach(session, step));
    if (step == Step::Rollback && session.state().phase == Phase::RolledBack)
        return {};
    return runners[static_cast<size_t>(step)](session);
}

// The marker has moved on, by a step on another computer.
void catchUp(const JobRecord& seen, const JobState& before)
{
    const auto lock = journal::lock(seen.id);
    if (Result<JobRecord> job = journal::find(seen.id); lock && job && job->state == before) {
        job->state = seen.state;
        static_cast<void>(journal::save(*job));
    }
}

} // namespace

StepRun::StepRun(QString jobId, Endpoint endpoint, Step step, StepOptions options)
    : m_jobId(std::move(jobId))
    , m_endpoint(std::move(endpoint))
    , m_step(step)
    , m_options(options)
{
}

Status StepRun::perform(StepReport& report, JobControl& control)
{
    KC_TRY(journal::find(m_jobId).transform([&](JobRecord job) { report.job = std::move(job); }));
    const bool observes = m_step == Step::Observe;
    if (m_endpoint.readOnly && !observes && m_step != Step::Verify)
        return fail(readOnlyConnection());
    // Watching takes a while, and must not keep a step from starting meanwhile.
    const auto lock = observes ? std::unique_ptr<QLockFile>() : journal::lock(report.job.id);
    if (!lock)
        return fail(lock.error());
    if (!observes) {
        KC_TRY(journal::find(report.job.id).transform([&](JobRecord job) { report.job = std::move(job); }));
        report.job.limits = m_options.limits.value_or(report.job.limits);
        beginEvent(report.job.history, stepName(m_step));
        KC_TRY(journal::save(report.job));
    }

    Session session(report, m_endpoint, m_options, control, m_progress);
    session.setKeepsJournal(!observes);
    if (m_step == Step::Copy || m_step == Step::Verify)
        session.guard().beStrict();
    const JobState before = report.job.state;
    const Patience patience{m_endpoint.patience, m_step == Step::Rollback || m_step == Step::Purge};
    Status status =
        attemptPatiently(session.link(), session.guard(), patience, [&] { return attempt(session, m_step); });
    session.link().close();
    session.marker().release();
    if (observes) {
        if (status && report.job.state != before)
            catchUp(report.job, before);
        return status;
    }
    endEvent(report.job.history, status, report.evidence);
    Status saved = journal::save(report.job);
    return status ? saved : status;
}

StepReport StepRun::run(JobControl& control)
{
    StepReport report;
    if (Status status = perform(report, control); !status)
        report.error = std::move(status.error());
    return report;
}

} // namespace kc
