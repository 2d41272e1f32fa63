#include "tests/facade/jobs.h"

#include "core/split/preview.h"
#include "core/split/steprun.h"

namespace kc::test {

Jobs::Jobs(const std::vector<Subject>& subjects)
{
    for (const Subject& subject : subjects) {
        JobControl control;
        const SplitPreview preview = must(PreviewRun(subject.endpoint(), subject.plan()).run(control));
        const Profile connection{.url = subject.endpoint().url(), .writable = true};
        m_entries.push_back({must(createJob(preview, connection)).id, subject});
    }
}

void Jobs::run(Step step, const std::function<void()>& meanwhile) const
{
    run(m_entries, step, meanwhile);
}

void Jobs::copyAgainWhereQuiet() const
{
    std::vector<Entry> quiet = m_entries;
    std::erase_if(quiet, [](const Entry& entry) { return entry.subject.plan().dualWrites; });
    run(quiet, Step::Copy, [] {});
}

void Jobs::run(const std::vector<Entry>& entries, Step step, const std::function<void()>& meanwhile)
{
    // The cases empty some parts. All these jobs at once make a small server slow to answer.
    const StepOptions options{
        .limits = JobLimits{.latencyLimitMs = 60'000}, .quietSpell = 2s, .restoreVanished = false};
    std::vector<std::future<StepReport>> runs;
    for (const Entry& entry : entries) {
        runs.push_back(std::async(std::launch::async, [&] {
            JobControl control;
            return StepRun(entry.id, entry.subject.endpoint(), step, options).run(control);
        }));
    }
    QStringList failures;
    for (size_t at = 0; at < runs.size(); ++at) {
        while (runs[at].wait_for(20ms) != std::future_status::ready)
            meanwhile();
        const StepReport report = runs[at].get();
        if (report.error || (report.comparison && step == Step::Verify && !report.comparison->isClean()))
            failures << entries[at].subject.name() + ": " + (report.error ? report.error->message : "differences");
    }
    if (!failures.isEmpty())
        throw std::runtime_error(std::string(stepName(step)) + " failed for " + failures.join(u'\n').toStdString());
}

} // namespace kc::test
