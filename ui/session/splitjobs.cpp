#include "ui/session/splitjobs.h"

#include <algorithm>

namespace kc::ui {

SplitJobs::SplitJobs(Endpoint endpoint)
    : m_endpoint(std::move(endpoint))
{
}

JobController& SplitJobs::open(const JobRecord& job)
{
    const auto [place, isNew] = m_jobs.try_emplace(job.id, job, m_endpoint);
    JobController& controller = place->second;
    if (isNew) {
        connect(&controller, &JobController::changed, this, &SplitJobs::changed);
        connect(&controller, &JobController::stepEnded, this,
                [this, &controller](Step step) { emit stepEnded(controller, step); });
        connect(&controller, &JobController::alarmed, this, [this, &controller] { emit alarmed(controller); });
    }
    controller.reload();
    return controller;
}

bool SplitJobs::isAnyRunning() const
{
    return std::ranges::any_of(m_jobs, [](const auto& entry) { return entry.second.runningStep().has_value(); });
}

bool SplitJobs::needWritersStopped() const
{
    return std::ranges::any_of(m_jobs, [](const auto& entry) { return entry.second.needsWritersStopped(); });
}

} // namespace kc::ui
