#include "ui/session/jobcontroller.h"

#include "core/journal/journal.h"

namespace kc::ui {

JobController::JobController(JobRecord job, Endpoint endpoint)
    : m_job(std::move(job))
    , m_endpoint(std::move(endpoint))
{
    m_poll.setInterval(100ms);
    connect(&m_poll, &QTimer::timeout, this, &JobController::poll);
}

void JobController::reload()
{
    if (Result<JobRecord> stored = journal::find(m_job.id))
        m_job = std::move(*stored);
    emit changed();
}

void JobController::setSettings(const RunSettings& settings)
{
    m_newLimits = settings.limits;
    m_pace = settings.pace;
}

void JobController::run(std::deque<Step> steps, StepOptions answers)
{
    stop();
    m_queue = std::move(steps);
    m_answers = answers;
    m_reports.erase(Step::Observe); // what it saw is about to change
    emit changed();                 // first, for whoever has to stop writers
    if (!m_worker)
        startNext();
}

void JobController::answer(const std::function<void(StepOptions&)>& give)
{
    if (!m_lastStep)
        return;
    StepOptions answers = m_answers;
    give(answers);
    run({*m_lastStep}, answers);
}

void JobController::setPaused(bool paused)
{
    if (m_worker)
        m_worker->control().setPaused(paused);
    emit changed();
}

void JobController::stop()
{
    m_queue.clear();
    if (m_worker)
        m_worker->control().stop();
}

void JobController::look()
{
    if (m_worker || !m_queue.empty())
        return;
    m_queue = {Step::Observe};
    startNext();
}

std::optional<Step> JobController::runningStep() const
{
    const bool isGivingWay = !m_worker || m_worker->control().isStopped();
    if (isGivingWay && !m_queue.empty())
        return m_queue.front();
    return m_worker && m_step != Step::Observe ? std::optional(m_step) : std::nullopt;
}

const StepReport* JobController::reportOf(Step step) const
{
    const auto found = m_reports.find(step);
    return found == m_reports.end() ? nullptr : &found->second;
}

bool JobController::needsWritersStopped() const
{
    if (m_job.plan.dualWrites)
        return false;
    const JobState& state = m_job.state;
    const std::optional<Step> step = runningStep();
    const StepReport* rollback = m_lastStep == Step::Rollback ? reportOf(Step::Rollback) : nullptr;
    if (step == Step::Rollback || m_job.isRollingBack() || (rollback && rollback->question))
        return state.switchedAtMs != 0;
    if (state.phase >= Phase::Switched)
        return step == Step::Switch || (state.phase == Phase::Switched && !state.isWaitedOut);
    const bool isLastPass = step == Step::Verify || std::ranges::contains(m_queue, Step::Verify);
    return isLastPass || step == Step::Switch || state.phase == Phase::Verified;
}

void JobController::startNext()
{
    m_step = m_queue.front();
    m_queue.pop_front();
    StepOptions options;
    if (m_step != Step::Observe) {
        options = m_answers;
        options.limits = m_newLimits;
        options.pausesOnAlarm = true;
        m_reports.erase(m_step);
    }
    options.pace = m_pace;
    m_progress = {};
    m_run = std::make_unique<StepRun>(m_job.id, m_endpoint, m_step, options);
    m_worker = std::make_unique<Job>([this](JobControl& control) { m_outcome = m_run->run(control); });
    m_poll.start();
    emit changed();
}

void JobController::poll()
{
    if (m_worker->isDone()) {
        finish();
        return;
    }
    if (m_step == Step::Observe)
        return;
    const SplitProgress before = std::exchange(m_progress, m_run->progress());
    reload(); // the marker moves in the course of a step
    if (before.alarm.isEmpty() && !m_progress.alarm.isEmpty())
        emit alarmed();
}

void JobController::finish()
{
    const Step step = m_step;
    const bool wasStopped = m_worker->control().isStopped();
    m_worker.reset();
    m_poll.stop();
    m_progress = {};
    if (!m_outcome.job.id.isEmpty())
        m_job = m_outcome.job;
    // Steps that are queued behind one that was stopped have replaced it, rather than depending on it.
    if (m_outcome.error && !wasStopped)
        m_queue.clear();
    if (step != Step::Observe)
        m_lastStep = step;
    if (step != Step::Observe || !wasStopped)
        m_reports[step] = std::move(m_outcome);

    if (!m_queue.empty()) {
        startNext();
        return;
    }
    emit changed();
    if (step != Step::Observe)
        emit stepEnded(step);
}

} // namespace kc::ui
