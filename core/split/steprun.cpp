#include "core/split/steprun.h"

#include "core/journal/journal.h"
#include "core/split/steps.h"
#include "core/split/survey.h"

#include <QObject>

namespace kc {
namespace {

constexpr Seconds FirstWait = 50ms;
constexpr Seconds LongestWait = 1s;

Status attempt(Session& session, Step step)
{
    constexpr std::array runners{runCopy, runVerify, runSwitch, runRetire, runPurge, runRollback, runObserve};
    KC_TRY(attach(session, step));
    if (step == Step::Rollback && session.state().phase == Phase::RolledBack)
        return {};
    return runners[static_cast<size_t>(step)](session);
}

// After a lost connection, a moved slot or a failover nothing is known of what was in flight. Every step can start
// over.
Status attemptUntilPatienceEnds(Session& session, Step step, Seconds patience)
{
    JobControl& control = session.link().control();
    TimePoint troubleStart;
    for (bool isFirst = true;; isFirst = false) {
        const int64_t writes = session.link().writesDone();
        const bool hadBeenFull = session.link().isOutOfMemory();
        const TimePoint start = now();
        Status status = attempt(session, step);
        // These two can go on without the writes that a full server refuses.
        const bool wasFull = !status && isOutOfMemoryError(status.error()) && !hadBeenFull
            && (step == Step::Rollback || step == Step::Purge);
        if (status || !(status.error().isTransient() || wasFull))
            return status;
        // Failed attempts while a server is down are one error, and do not renew the patience.
        if (isFirst || session.link().writesDone() > writes + 1 || since(start) > 2 * patience) {
            troubleStart = now();
            session.guard().noteError(status.error());
        }
        if (since(troubleStart) >= patience)
            return fail(Error::Kind::Lost, status.error().message + QObject::tr(" Run the step again to resume it."));
        session.link().close();
        session.meter().set(&SplitProgress::waitReason, QObject::tr("Trying again. %1").arg(status.error().message));
        KC_TRY(control.sleepFor(std::clamp(since(troubleStart), FirstWait, LongestWait)));
        session.meter().set(&SplitProgress::waitReason, {});
    }
}

void addEvent(JobRecord& job, Step step, JobEvent::Outcome outcome, const QString& text = {})
{
    job.history.push_back({QDateTime::currentDateTimeUtc(), fromUtf8(stepName(step)), outcome, text});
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

// A step's start stays in the history only if it never ended.
void endEvent(StepReport& report, Step step, const Status& status)
{
    report.job.history.pop_back();
    if (status)
        addEvent(report.job, step, JobEvent::Outcome::Done, report.evidence.join(u' '));
    else if (status.error().kind == Error::Kind::Stopped)
        addEvent(report.job, step, JobEvent::Outcome::Stopped);
    else
        addEvent(report.job, step, JobEvent::Outcome::Failed, status.error().message);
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
        addEvent(report.job, m_step, JobEvent::Outcome::Started);
        KC_TRY(journal::save(report.job));
    }

    Session session(report, m_endpoint, m_options, control, m_progress);
    session.setKeepsJournal(!observes);
    if (m_step == Step::Copy || m_step == Step::Verify)
        session.guard().beStrict();
    const JobState before = report.job.state;
    Status status = attemptUntilPatienceEnds(session, m_step, m_endpoint.patience);
    session.link().close();
    session.marker().release();
    if (observes) {
        if (status && report.job.state != before)
            catchUp(report.job, before);
        return status;
    }
    endEvent(report, m_step, status);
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
