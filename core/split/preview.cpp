#include "core/split/preview.h"

#include "core/journal/journal.h"
#include "core/split/previewtext.h"
#include "core/split/survey.h"

namespace kc {
namespace {

// Measured on hashes: a copy reads every element, and writing it takes the server a little longer than that.
constexpr double CopyOverRead = 2.2;

double skewOf(const std::vector<PartPreview>& parts)
{
    int64_t total = 0;
    int64_t largest = 0;
    for (const PartPreview& part : parts) {
        total += part.bytes;
        largest = std::max(largest, part.bytes);
    }
    return total == 0 ? 1
                      : static_cast<double>(largest) * static_cast<double>(parts.size()) / static_cast<double>(total);
}

} // namespace

PreviewRun::PreviewRun(Endpoint endpoint, SplitPlan plan, JobLimits limits, Pace pace)
    : m_endpoint(std::move(endpoint))
    , m_plan(std::move(plan))
    , m_limits(limits)
    , m_pace(pace)
{
}

Result<SplitPreview> PreviewRun::run(JobControl& control)
{
    KC_TRY(m_plan.check());
    Site site(m_endpoint, m_plan, m_pace, control, m_progress);
    KC_TRY(site.open());
    KC_LET(survey, surveySite(site, m_limits, SurveyDepth::Full));
    SplitPreview& preview = survey.preview;
    preview.skew = skewOf(preview.parts);
    preview.expectedTime =
        Seconds(CopyOverRead * static_cast<double>(preview.length) / std::max(survey.elementsPerSecond, 1.0));
    if (m_plan.dualWrites)
        preview.expectedTime += waitOutTime(m_plan);
    preview.commands = commandsOf(preview);
    preview.consequences = consequencesOf(preview, site.link().deployment().total());
    preview.warnings += warningsOf(preview);
    return std::move(preview);
}

Result<JobRecord> createJob(const SplitPreview& preview, const Profile& connection)
{
    if (!preview.blockers.empty())
        return fail(preview.blockers.front());
    JobRecord job{.id = QString::fromStdString(journal::newToken()),
                  .plan = preview.plan,
                  .limits = preview.limits,
                  .connection = connection,
                  .serverIds = preview.serverIds};
    Secrets ignored; // a password in the address stays out of the journal
    if (!job.connection.url.isEmpty())
        KC_TRY(job.connection.normalise(ignored));
    job.history.push_back({QDateTime::currentDateTimeUtc(), "plan", JobEvent::Outcome::Done, job.plan.summary()});
    KC_TRY(journal::save(job));
    return job;
}

} // namespace kc
