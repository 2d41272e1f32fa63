#include "ui/split/jobtext.h"

#include "core/base/bytes.h"
#include "core/base/units.h"
#include "ui/base/theme.h"

namespace kc::ui {

QString stepTitle(Step step)
{
    return QStringList{QObject::tr("Copy"),  QObject::tr("Verify"),    QObject::tr("Switch"), QObject::tr("Retire"),
                       QObject::tr("Purge"), QObject::tr("Roll back"), QObject::tr("Status")}
        .at(static_cast<int>(step));
}

QString stepPurpose(Step step)
{
    return QStringList{
        QObject::tr("Makes the parts equal to the source, in small batches that give way to other clients. The source "
                    "is only read."),
        QObject::tr("Compares every element and TTL of the source and its parts, both ways."),
        QObject::tr("Sends the application to the parts, if one more verify is clean. The source stays where it is."),
        QObject::tr("Parks the source under another name, once nobody has read or written it for a while."),
        QObject::tr("Deletes the parked source, which frees its memory."),
        QObject::tr(
            "Sends the application back to the source, with every write so far, and removes what the job made.")}
        .value(static_cast<int>(step));
}

bool isLastPass(const JobRecord& job, Step step)
{
    return step == Step::Verify && !job.plan.dualWrites && job.state.phase < Phase::Switched;
}

QString describeAction(const JobRecord& job, Step step)
{
    if (!isLastPass(job, step))
        return job.describe(step);
    return QObject::tr("Stop all writers, and keep them stopped until the switch has ended. Keycleave then copies what "
                       "has changed, and compares the source with its parts.");
}

const JobEvent* lastEvent(const JobRecord& job, Step step)
{
    const auto found =
        std::ranges::find(job.history.rbegin(), job.history.rend(), fromUtf8(stepName(step)), &JobEvent::step);
    return found == job.history.rend() ? nullptr : &*found;
}

QString timeText(const QDateTime& time)
{
    return time.toLocalTime().toString("yyyy-MM-dd HH:mm:ss");
}

QString modeTitle(const SplitPlan& plan)
{
    return plan.dualWrites ? QObject::tr("dual writes") : QObject::tr("quiet mode");
}

QString familyText(const FamilyCounts& keys)
{
    if (keys.done + keys.skipped + keys.failed == 0)
        return {};
    return QObject::tr("%1 done, %2 skipped, %3 failed")
        .arg(formatKeyCount(keys.done), formatCount(keys.skipped), formatCount(keys.failed));
}

QString connectionText(const Profile& profile)
{
    return profile.name.isEmpty() ? profile.url : profile.name;
}

QString readOnlyAdvice(const Profile& profile)
{
    const QString how = profile.id.isEmpty() ? QObject::tr("choose New… under Saved connections, give this address")
                                             : QObject::tr("choose it under Saved connections, press Edit…");
    return QObject::tr(
               "This connection is read-only: it can preview a split, but not run one. To allow that, close this "
               "tab, %1, tick “Allow writing” and open it.")
        .arg(how);
}

QString paragraphs(const QStringList& sentences)
{
    return sentences.join(QStringLiteral("\n\n"));
}

Cell outcomeCell(JobEvent::Outcome outcome)
{
    switch (outcome) {
    case JobEvent::Outcome::Started:
        return Cell::muted(QObject::tr("started"));
    case JobEvent::Outcome::Done:
        return {QObject::tr("done"), {}, Cell::Look::Badge, colors::success()};
    case JobEvent::Outcome::Failed:
        return {QObject::tr("failed"), {}, Cell::Look::Badge, colors::danger()};
    case JobEvent::Outcome::Stopped:
        break;
    }
    return {QObject::tr("stopped"), {}, Cell::Look::Badge, colors::warning()};
}

} // namespace kc::ui
