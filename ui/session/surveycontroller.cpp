#include "ui/session/surveycontroller.h"

#include "ui/base/deliver.h"

namespace kc::ui {

void SurveyController::start(const Endpoint& endpoint, std::optional<HeatSource> source, const HeatOptions& options)
{
    if (isRunning())
        return;
    m_job = std::make_unique<Job>([=, this](JobControl& control) {
        deliver(this, [this, survey = surveyHeat(endpoint, source, options, control)] { finish(survey); });
    });
    emit started();
}

void SurveyController::stop()
{
    if (m_job)
        m_job->control().stop();
}

const HeatSurvey* SurveyController::latest(HeatSource source) const
{
    const auto survey = m_latest.find(source);
    return survey == m_latest.end() ? nullptr : &survey->second;
}

void SurveyController::finish(const Result<HeatSurvey>& survey)
{
    m_job.reset();
    if (!survey) {
        emit failed(survey.error());
        return;
    }
    m_latest[survey->source] = *survey;
    emit measured(survey->source);
}

} // namespace kc::ui
