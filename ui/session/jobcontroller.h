#pragma once

#include "core/split/steprun.h"

#include <QTimer>

#include <deque>
#include <map>

namespace kc::ui {

// What the user may change between the steps of a job.
struct RunSettings {
    JobLimits limits;
    Pace pace = Pace::Auto;

    bool operator==(const RunSettings&) const = default;
};

// Runs the steps of one split job, one at a time, and keeps what each reported.
class JobController : public QObject {
    Q_OBJECT
public:
    JobController(JobRecord job, Endpoint endpoint);

    const JobRecord& job() const { return m_job; }
    void reload(); // another process may have moved it on

    RunSettings settings() const { return {m_newLimits.value_or(m_job.limits), m_pace}; }
    void setSettings(const RunSettings& settings);

    // Stops any step that is running, then runs these until one fails.
    void run(std::deque<Step> steps, StepOptions answers = {});
    // Runs the step that asked a question again, with its earlier answers and this one.
    void answer(const std::function<void(StepOptions&)>& give);
    void setPaused(bool paused);
    void stop();
    // Finds out whether the source is still used, unless a step is running.
    void look();

    std::optional<Step> runningStep() const; // never Step::Observe
    bool isLooking() const { return m_worker && !runningStep(); }
    bool isPaused() const { return m_worker && m_worker->control().isPaused(); }
    const SplitProgress& progress() const { return m_progress; }

    std::optional<Step> lastStep() const { return m_lastStep; }
    const StepReport* reportOf(Step step) const;
    // In quiet mode, for as long as a write could be lost or would fail the step.
    bool needsWritersStopped() const;

signals:
    void changed();
    void stepEnded(kc::Step step);
    void alarmed();

private:
    void startNext();
    void poll();
    void finish();

    JobRecord m_job;
    Endpoint m_endpoint;
    std::optional<JobLimits> m_newLimits;
    Pace m_pace = Pace::Auto;
    StepOptions m_answers;
    std::deque<Step> m_queue;
    Step m_step = Step::Observe;
    std::optional<Step> m_lastStep;
    std::map<Step, StepReport> m_reports;
    SplitProgress m_progress;
    QTimer m_poll;
    std::unique_ptr<StepRun> m_run;
    StepReport m_outcome; // the worker's, until it is done
    std::unique_ptr<Job> m_worker;
};

} // namespace kc::ui
