#include "ui/split/stepactions.h"

#include "ui/base/widgets.h"
#include "ui/split/jobtext.h"

namespace kc::ui {
namespace {

bool stopsWriters(const JobRecord& job, Step step)
{
    if (job.plan.dualWrites)
        return false;
    return isLastPass(job, step) || step == Step::Switch || (step == Step::Rollback && job.state.switchedAtMs != 0);
}

bool asksFirst(const JobRecord& job, Step step)
{
    if (step == Step::Copy)
        return job.state.phase == Phase::Planned;
    return step != Step::Verify || isLastPass(job, step);
}

} // namespace

QString actionTitle(const JobRecord& job, Step step)
{
    if (step == Step::Copy && job.state.phase == Phase::Planned)
        return QObject::tr("Start the copy…");
    if (step == Step::Copy)
        return job.state.phase == Phase::Copying ? QObject::tr("Resume the copy") : QObject::tr("Copy again");
    if (step == Step::Rollback && job.isRollingBack())
        return QObject::tr("Finish rolling back…");
    if (step == Step::Verify && job.state.phase >= Phase::Verified)
        return isLastPass(job, step) ? QObject::tr("Verify again…") : QObject::tr("Verify again");
    if (isLastPass(job, step))
        return QObject::tr("Last pass and verify…");
    return asksFirst(job, step) ? stepTitle(step) + u'…' : stepTitle(step);
}

void requestStep(QWidget* parent, JobController& job, Step step, bool isDemo)
{
    const JobRecord& record = job.job();
    const auto start = [&job, steps = isLastPass(record, step) ? std::deque{Step::Copy, step} : std::deque{step}] {
        job.run(steps);
    };
    if (!asksFirst(record, step)) {
        start();
        return;
    }
    QStringList text{describeAction(record, step)};
    if (const std::optional<Step> running = job.runningStep())
        text << QObject::tr("The step that is running, %1, is stopped first.").arg(stepTitle(*running));
    const bool isQuiet = stopsWriters(record, step);
    if (isQuiet && isDemo)
        text << QObject::tr("The demo stops its own writers for you, and starts them again afterwards.");
    askConsent(parent, paragraphs(text),
               isQuiet && !isDemo ? QObject::tr("Writers are stopped: %1").arg(stepTitle(step).toLower())
                                  : stepTitle(step),
               start);
}

} // namespace kc::ui
