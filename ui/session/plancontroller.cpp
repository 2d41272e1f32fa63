#include "ui/session/plancontroller.h"

#include "core/journal/journal.h"
#include "ui/base/deliver.h"

namespace kc::ui {

PlanController::PlanController(Endpoint endpoint)
    : m_endpoint(std::move(endpoint))
{
    m_poll.setInterval(100ms);
    connect(&m_poll, &QTimer::timeout, this, [this] { emit progressed(m_preview->progress()); });
}

template <typename T, typename Work>
void PlanController::start(Work work, Receiver<T> receiver)
{
    cancel();
    m_worker = std::make_unique<Job>([this, ticket = m_ticket, work, receiver](JobControl& control) {
        deliver(this, [this, ticket, receiver, outcome = Result<T>(work(control))] {
            if (ticket != m_ticket)
                return;
            cancel();
            receiver(outcome);
        });
    });
}

void PlanController::cancel()
{
    ++m_ticket;
    m_poll.stop();
    m_worker.reset();
}

void PlanController::inspect(const SplitTarget& target, Receiver<SourceFacts> receiver)
{
    start(
        [this, target](JobControl& control) { return inspectSource(m_endpoint, target.key, target.isFamily, control); },
        std::move(receiver));
}

void PlanController::preview(const SplitPlan& plan, const RunSettings& settings,
                             Receiver<std::shared_ptr<const SplitPreview>> receiver)
{
    m_preview = std::make_shared<PreviewRun>(m_endpoint, plan, settings.limits, settings.pace);
    const auto work = [run = m_preview](JobControl& control) {
        return run->run(control).transform(
            [](SplitPreview found) { return std::make_shared<const SplitPreview>(std::move(found)); });
    };
    start(work, std::move(receiver));
    m_poll.start();
}

void PlanController::create(std::shared_ptr<const SplitPreview> preview, const Profile& connection,
                            const QString& replacedId, Receiver<JobRecord> receiver)
{
    const auto work = [preview = std::move(preview), connection, replacedId](JobControl&) -> Result<JobRecord> {
        KC_LET(job, createJob(*preview, connection));
        if (!replacedId.isEmpty())
            static_cast<void>(journal::forget(replacedId)); // if it has begun elsewhere, it stays listed
        return job;
    };
    start(work, std::move(receiver));
}

} // namespace kc::ui
