#include "app/cli/plancommand.h"

#include "app/cli/jobconnection.h"
#include "app/cli/splittext.h"
#include "core/base/text.h"
#include "core/plan/layout.h"
#include "core/split/recommend.h"
#include "core/split/survey.h"

namespace kc::cli {
namespace {

Result<SourceFacts> inspect(const Endpoint& endpoint, const PlanArguments& arguments)
{
    const KeyRef key{endpoint.database.value_or(0), bytesFromText(QString::fromStdString(arguments.key))};
    Result<SourceFacts> facts;
    Job job([&](JobControl& control) { facts = inspectSource(endpoint, key, arguments.isFamily, control); });
    follow(job, [] { return StatusLine{QObject::tr("Looking at the key…"), {}}; });
    return facts;
}

SplitPlan planFor(const SourceFacts& facts, const PlanArguments& arguments)
{
    SplitPlan plan;
    if (arguments.strategy) {
        plan = suggestedPlan(facts, *arguments.strategy);
        plan.groups = arguments.groups;
    } else {
        const Recommendation recommended = recommend(facts);
        say(QObject::tr("Recommended: %1. %2\n").arg(recommended.plan.summary(), recommended.reason));
        plan = recommended.plan;
    }
    // Scripts rely on these two being what the manual says, whatever suits the key.
    plan.nameTemplate = SplitPlan::DefaultTemplate;
    plan.dualWrites = false;
    plan = arguments.plan.appliedTo(plan);
    if (arguments.inOneSlot)
        plan.nameTemplate = oneSlotTemplate(plan);
    return plan;
}

Result<SplitPreview> previewOf(const SplitPlan& plan, const Endpoint& endpoint, const PlanArguments& arguments)
{
    PreviewRun run(endpoint, plan, arguments.limits.appliedTo({}), arguments.pace);
    Result<SplitPreview> preview;
    Job job([&](JobControl& control) { preview = run.run(control); });
    follow(job, [&] { return statusLineOf(run.progress()); });
    return preview;
}

// Fails with all of them, and the options that bear on them.
Status checkBlockers(const SplitPreview& preview)
{
    if (preview.blockers.empty())
        return {};
    QStringList lines;
    for (const Error& blocker : preview.blockers)
        lines << blocker.message;
    if (!preview.collisions.empty())
        lines << QObject::tr("See --name and --adopt-parts.");
    const auto lacksRoom = [](const NodePreview& node) {
        return !node.limitBytes || node.usedBytes.value_or(0) + node.extraBytes > *node.limitBytes;
    };
    if (!preview.limits.mayEvict && std::ranges::any_of(preview.nodes, lacksRoom))
        lines << QObject::tr("See --memory-limit and --may-evict.");
    return fail(preview.blockers.front().kind, lines.join(u'\n'));
}

Status makeJob(const PlanArguments& arguments)
{
    KC_LET(named, namedProfile(arguments.source.source));
    if (!arguments.isDryRun)
        KC_TRY(checkWritable(named));
    KC_LET(login, logIn(named, arguments.source));
    KC_LET(facts, inspect(login.endpoint, arguments));
    const SplitPlan plan = planFor(facts, arguments);
    KC_TRY(plan.check());
    KC_LET(preview, previewOf(plan, login.endpoint, arguments));
    say(previewText(preview));
    if (arguments.isDryRun)
        std::erase_if(preview.blockers,
                      [](const Error& error) { return error.message == readOnlyConnection().message; });
    KC_TRY(checkBlockers(preview));
    if (arguments.isDryRun)
        return {};
    KC_LET(job, createJob(preview, connectionToKeep(login)));
    say(QObject::tr("Nothing has been written to the server. For the application's code: %1 --language "
                    "java|go|python|typescript")
            .arg(commandFor("code", job)));
    say(nextStepText(job));
    return print(job.id + u'\n');
}

} // namespace

Exit planSplit(const PlanArguments& arguments)
{
    return finishWith(makeJob(arguments));
}

} // namespace kc::cli
