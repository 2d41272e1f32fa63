#include "ui/session/remedies.h"

#include "ui/session/instance.h"

namespace kc::ui {

Remedies::Remedies(Instance& instance)
    : m_instance(instance)
{
    m_poll.setInterval(50ms);
    connect(&m_poll, &QTimer::timeout, this, &Remedies::poll);
}

void Remedies::open(const RemedyRecord& job)
{
    if (State& state = m_entries[job.id].state; !state.isRunning)
        state = {{job}};
}

void Remedies::start(const std::shared_ptr<const RemedyPreview>& preview)
{
    open(preview->job);
    launch(preview->job.id, RemedyStep::Apply, preview);
}

void Remedies::launch(const QString& id, RemedyStep step, const std::shared_ptr<const RemedyPreview>& preview)
{
    Entry& entry = m_entries.at(id);
    if (entry.worker)
        return;
    entry.state = {{entry.state.report.job}, step, true};
    entry.run = std::make_unique<RemedyRun>(id, m_instance.endpoint(), step);
    entry.worker = std::make_unique<Job>([&entry, preview, profile = m_instance.profile()](JobControl& control) {
        const Result<RemedyRecord> made = preview ? createRemedy(*preview, profile) : RemedyRecord();
        entry.outcome = made ? entry.run->run(control) : RemedyReport{.error = made.error()};
    });
    m_poll.start();
    emit changed();
}

void Remedies::stop(const QString& id)
{
    if (const Entry& entry = m_entries.at(id); entry.worker)
        entry.worker->control().stop();
}

bool Remedies::isAnyRunning() const
{
    return std::ranges::any_of(m_entries, [](const auto& entry) { return entry.second.state.isRunning; });
}

void Remedies::poll()
{
    for (auto& [id, entry] : m_entries) {
        if (!entry.worker)
            continue;
        State& state = entry.state;
        state.progress = entry.run->progress();
        if (!entry.worker->isDone())
            continue;
        entry.worker.reset();
        if (entry.outcome.job.id.isEmpty())
            entry.outcome.job = state.report.job;
        state = {std::move(entry.outcome), state.lastStep};
        emit stepEnded(state.report, *state.lastStep);
    }
    if (!isAnyRunning())
        m_poll.stop();
    emit changed();
}

} // namespace kc::ui
