#include "app/cli/stepcommand.h"

#include "app/cli/jobconnection.h"
#include "app/cli/splittext.h"
#include "core/base/bytes.h"
#include "core/journal/journal.h"

namespace kc::cli {
namespace {

Status askFirst(const JobRecord& job, Step step, const Endpoint& endpoint)
{
    // The journal may lag behind the marker, so only the step itself can refuse. But an order that looks wrong says
    // more than a question that nobody is there to answer.
    if (!isSomeoneThere())
        KC_TRY(job.checkOrder(step));
    return confirmStep(endpoint, job.describe(step));
}

StepReport runOnce(const QString& jobId, const Endpoint& endpoint, Step step, const StepOptions& options)
{
    StepRun run(jobId, endpoint, step, options);
    StepReport report;
    Job job([&](JobControl& control) { report = run.run(control); });
    for (;;) {
        follow(job, [&] { return statusLineOf(run.progress()); });
        if (job.isDone())
            return report;
        say(QObject::tr("Paused. %1").arg(run.progress().alarm));
        if (!confirm(QObject::tr("If you stop here, you can resume the job later or roll it back.")))
            job.control().stop();
        job.control().setPaused(false);
    }
}

// Says whether the user gave an answer.
bool askInto(StepOptions& options, Question question, const QString& text)
{
    switch (question) {
    case Question::WhichSide:
        if (const auto side = choose(text, {"source", "parts"})) {
            options.keep = static_cast<Side>(*side);
            return true;
        }
        return false;
    case Question::VanishedParts:
        if (const auto choice = choose(text, {"restore", "emptied"})) {
            options.restoreVanished = *choice == 0;
            return true;
        }
        return false;
    case Question::HasMoved:
        return options.applicationHasMoved = confirm(text);
    case Question::LostMarker:
        return options.restoreMarker = confirm(text);
    }
    return false;
}

const char* flagFor(Question question)
{
    constexpr std::array Flags{"--keep source or --keep parts", "--vanished restore or --vanished emptied",
                               "--application-has-moved", "--restore-marker"};
    return Flags.at(static_cast<size_t>(question));
}

Result<StepReport> runAsking(const JobRecord& job, const StepArguments& arguments)
{
    const Step step = arguments.step;
    KC_LET(profile, connectionFor(job.connection, arguments.source));
    if (writes(step))
        KC_TRY(checkWritable(profile));
    KC_LET(login, logIn(profile, arguments.source));
    if (writes(step) && !arguments.isConfirmed)
        KC_TRY(askFirst(job, step, login.endpoint));
    StepOptions options = arguments.options;
    if (!arguments.limits.isEmpty())
        options.limits = arguments.limits.appliedTo(job.limits);
    for (;;) {
        StepReport report = runOnce(job.id, login.endpoint, step, options);
        if (report.job.id.isEmpty())
            report.job = job;
        if (step != Step::Observe)
            std::ranges::for_each(findingsOf(report), say);
        if (!report.question || !report.error || !writes(step))
            return report;
        if (!askInto(options, *report.question, report.error->message)) {
            report.error->message += QObject::tr("\nTo answer, run it again with %1.").arg(flagFor(*report.question));
            return report;
        }
    }
}

Status printStatus(const StepReport& report)
{
    return print(jobText(report.job) + u'\n' + (findingsOf(report) << nextStepText(report.job)).join(u'\n') + u'\n');
}

void sayHowToGoOn(const StepReport& report, Step step)
{
    const JobRecord& job = report.job;
    if (!report.error) {
        say(QString("%1. %2").arg(phaseTitle(job.state.phase), nextStepText(job)));
    } else if (report.error->kind == Error::Kind::Stopped || report.error->kind == Error::Kind::Lost) {
        say(QObject::tr("To resume: %1").arg(commandFor(stepName(step), job)));
        if (step != Step::Rollback && job.checkOrder(Step::Rollback))
            say(QObject::tr("To go back: %1").arg(commandFor(stepName(Step::Rollback), job)));
    }
}

Result<Exit> runAndReport(const StepArguments& arguments)
{
    KC_LET(job, journal::find(QString::fromStdString(arguments.job)));
    std::optional<ExportFile> json;
    if (arguments.json) {
        KC_LET(file, openOutput(*arguments.json));
        json = std::move(file);
    }
    const Result<StepReport> ran = runAsking(job, arguments);
    StepReport report = ran ? *ran : StepReport{.job = job, .error = ran.error()};
    if (arguments.step == Step::Verify && !report.error && report.comparison && !report.comparison->isClean())
        report.error = {Error::Kind::Other, QObject::tr("The parts differ from the source.")};

    if (json)
        KC_TRY(writeWhole(*json, reportJson(report, arguments.step)));
    else if (arguments.step == Step::Observe)
        KC_TRY(printStatus(report));
    const Exit exit = report.error ? complain(*report.error) : Exit::Done;
    if (arguments.step != Step::Observe)
        sayHowToGoOn(report, arguments.step);
    return exit;
}

} // namespace

Exit runStep(const StepArguments& arguments)
{
    const Result<Exit> exit = runAndReport(arguments);
    return exit ? *exit : complain(exit.error());
}

} // namespace kc::cli
