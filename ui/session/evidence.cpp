#include "ui/session/evidence.h"

#include "ui/base/deliver.h"
#include "ui/session/instance.h"

namespace kc::ui {

Evidence::Evidence(Instance& instance)
    : m_instance(instance)
{
    WatchController& watch = instance.watch();
    connect(&watch, &WatchController::viewChanged, this, [this, &watch] {
        m_isWatchLater = m_isWatchLater || watch.isRunning();
        m_merged.refreshSoon();
    });
    connect(&watch, &WatchController::ended, this, [this] { m_isWatchLater = true; });
}

void Evidence::startTriage()
{
    if (isTriaging())
        return;
    m_job = std::make_unique<Job>(
        [this, endpoint = m_instance.endpoint(), thresholds = m_instance.thresholds()](JobControl& control) {
            deliver(this, [this, report = triage(endpoint, {.thresholds = thresholds}, control)]() mutable {
                finishTriage(std::move(report));
            });
        });
    emit triageChanged();
}

void Evidence::stopTriage()
{
    if (m_job)
        m_job->control().stop();
}

void Evidence::finishTriage(Result<TriageReport> report)
{
    m_job.reset();
    if (report) {
        m_report = std::make_shared<TriageReport>(std::move(*report));
        m_isWatchLater = false;
        m_merged.refreshNow();
    } else if (report.error().kind != Error::Kind::Stopped) {
        emit m_instance.problem(report.error().message);
    }
    emit triageChanged();
}

Refresher<EvidenceByKey>::Compute Evidence::prepareMerge() const
{
    return
        [report = m_report, view = m_instance.watch().view(), isWatchLater = m_isWatchLater](const std::stop_token&) {
            auto merged = std::make_shared<EvidenceByKey>(report ? report->evidence : EvidenceByKey());
            if (view && isWatchLater)
                updateTraffic(*merged, view->evidence);
            else if (view)
                merged->insert(view->evidence.begin(), view->evidence.end());
            return merged;
        };
}

void Evidence::publish()
{
    m_byKey = m_merged.value();
    emit changed();
}

} // namespace kc::ui
