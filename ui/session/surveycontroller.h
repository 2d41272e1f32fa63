#pragma once

#include "core/triage/heatsurvey.h"

#include <QObject>

namespace kc::ui {

// Takes one measurement at a time from a server's own sources of heat, and keeps the latest of each.
class SurveyController : public QObject {
    Q_OBJECT
public:
    // With no source, it takes the first that the servers have.
    void start(const Endpoint& endpoint, std::optional<HeatSource> source, const HeatOptions& options);
    void stop();
    bool isRunning() const { return m_job != nullptr; }
    const HeatSurvey* latest(HeatSource source) const;

signals:
    void started();
    void measured(kc::HeatSource source);
    void failed(const kc::Error& error);

private:
    void finish(const Result<HeatSurvey>& survey);

    std::map<HeatSource, HeatSurvey> m_latest;
    std::unique_ptr<Job> m_job;
};

} // namespace kc::ui
