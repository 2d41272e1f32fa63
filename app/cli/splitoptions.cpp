#include "app/cli/splitoptions.h"

#include "app/cli/jobcommands.h"
#include "app/cli/plancommand.h"
#include "app/cli/stepcommand.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace kc::cli {
namespace {

template <typename T, typename Member, typename Parser>
OptionReader into(Changes<T>& changes, Member T::* member, Parser parse)
{
    return [&changes, member, parse](const QString& text) {
        return parse(text).transform([&](const auto& value) { changes.set(member, value); });
    };
}

template <typename T, typename Member>
std::function<void(qsizetype)> choiceInto(Changes<T>& changes, Member T::* member)
{
    return [&changes, member](qsizetype index) { changes.set(member, static_cast<Member>(index)); };
}

// `names` may add a negative form, as in "--on,!--no-on".
template <typename T>
CLI::Option* addSwitch(CLI::App& command, const std::string& names, Changes<T>& changes, bool T::* member,
                       const std::string& help)
{
    return command.add_flag_function(
        names, [&changes, member](int64_t count) { changes.set(member, count > 0); }, help);
}

Result<std::string> parseText(const QString& text)
{
    return bytesFromText(text);
}

// Where a bare number might be meant as seconds or as milliseconds.
Result<int64_t> parseTimeWithUnit(const QString& text)
{
    KC_LET(time, parseMilliseconds(text));
    if (!text.trimmed().back().isLetter())
        return fail(Error::Kind::Invalid, QObject::tr("Add a unit: %1ms or %1s.").arg(text.trimmed()));
    return time;
}

template <typename Parser>
auto orNone(Parser parse)
{
    return [parse](const QString& text) {
        using Value = std::optional<typename decltype(parse(text))::value_type>;
        return text.trimmed().toLower() == "none" ? Result<Value>(Value()) : Result<Value>(parse(text));
    };
}

void addLimits(CLI::App& command, Changes<JobLimits>& limits)
{
    const auto parseMemory = [](const QString& text) { return parseBytesFrom(1, text); };
    for (CLI::Option* option : {
             addRead(command, "--memory-limit", "SIZE|none", into(limits, &JobLimits::memoryLimit, orNone(parseMemory)),
                     "Keep each node's memory under this"),
             addSwitch(command, "--may-evict,!--no-evict", limits, &JobLimits::mayEvict,
                       "This is a cache, and the copy may cause eviction"),
             addSwitch(command, "--adopt-parts,!--no-adopt-parts", limits, &JobLimits::adoptsParts,
                       "Take over parts that the application's own dual writes made"),
             addRead(command, "--off-peak", "FROM-TO|none", into(limits, &JobLimits::offPeak, orNone(OffPeak::parse)),
                     "Copy only at these local times, like 01:00-05:30"),
             addRead(command, "--latency-limit", "TIME", into(limits, &JobLimits::latencyLimitMs, parseTimeWithUnit),
                     "Stop when the server takes this long to answer, like 250ms"),
             addRead(command, "--error-limit", "N", into(limits, &JobLimits::errorLimit, parseCount),
                     "Stop after this many lost connections and the like in one step"),
         })
        option->group("Limits, which the job keeps");
}

void addStrategies(CLI::App& command, PlanArguments& arguments)
{
    using enum Strategy;
    Changes<SplitPlan>& plan = arguments.plan;
    const auto addGroup = [&groups = arguments.groups](const QString& text) {
        return parseGroup(text).transform([&groups](const Group& group) { groups.push_back(group); });
    };
    const std::pair<Strategy, CLI::Option*> strategies[] = {
        {Buckets,
         addRead(command, "--buckets", "N", into(plan, &SplitPlan::buckets, parseCount),
                 "A hash, set or sorted set as N buckets")},
        {Groups,
         addRead(command, "--group", "NAME[@TTL][=PATTERNS]", addGroup,
                 "A hash or set as groups, like contact=email,addr_*; repeatable")
             ->trigger_on_parse()},
        {ScoreRanges,
         addRead(command, "--score-bounds", "SCORES", into(plan, &SplitPlan::bounds, parseBounds),
                 "A sorted set as ranges that start at these scores, like \"100, 5000\"")},
        {Periods,
         addChoice(command, "--period", {"day", "month"}, choiceInto(plan, &SplitPlan::period),
                   "A sorted set whose scores are times, or a list whose items hold one")},
        {Pages,
         addRead(command, "--page-size", "N", into(plan, &SplitPlan::pageSize, parseCount),
                 "A list as pages of N items")},
        {Chunks,
         addRead(command, "--chunk-bytes", "SIZE", into(plan, &SplitPlan::chunkBytes, parseBytes),
                 "A string as chunks")},
        {JsonHash, command.add_flag("--json-hash")->description("A string that holds a JSON object, as a hash")},
        {JsonKeys, command.add_flag("--json-keys")->description("The same, as one key for each property")},
    };
    for (const auto& [strategy, option] : strategies) {
        option->group("Strategy; without one, Keycleave recommends");
        option->each([&arguments, chosen = strategy](const std::string&) { arguments.strategy = chosen; });
        for (const auto& other : strategies) {
            if (other.second != option)
                option->excludes(other.second);
        }
    }
}

void addStrategyDetails(CLI::App& command, Changes<SplitPlan>& plan)
{
    const auto detailOf = [&command](const std::string& flag, CLI::Option* option) {
        option->needs(flag)->group("Details of a strategy");
    };
    detailOf("--buckets",
             addChoice(command, "--bucket-hash", {"crc32", "java"}, choiceInto(plan, &SplitPlan::bucketHash),
                       "java is String.hashCode with floorMod"));
    detailOf(
        "--period",
        addChoice(command, "--time-unit", {"s", "ms"}, choiceInto(plan, &SplitPlan::timeUnit), "What the times count"));
    detailOf("--period",
             addRead(command, "--utc-offset", "HH:MM", into(plan, &SplitPlan::utcOffsetMinutes, parseUtcOffset),
                     "The zone in which days begin, like +08:00"));
    detailOf("--period",
             addRead(command, "--time-after", "TEXT", into(plan, &SplitPlan::timeAfter, parseText),
                     "In a list's item, the text that comes before its time"));
    addSwitch(command, "--pushes-left,!--pushes-right", plan, &SplitPlan::pushesLeft,
              "The end of a list at which the application adds items")
        ->group("Details of a strategy");
}

void describePlan(CLI::App& split, Actions& actions)
{
    CLI::App& command =
        *split.add_subcommand("plan", "Preview a split and make a job of it; writes nothing to the server");
    const auto arguments = std::make_shared<PlanArguments>();
    actions[&command] = [arguments] { return planSplit(*arguments); };
    addSource(command, arguments->source);
    command.add_option("KEY", arguments->key, "The key to split; \\xHH stands for a byte")->required();
    command.add_flag("--family", arguments->isFamily, "KEY is a pattern whose one * stands for an id");
    CLI::Option* name =
        addRead(command, "--name", "TEMPLATE", into(arguments->plan, &SplitPlan::nameTemplate, parseText),
                "Part names, with <key>, <part> and for a family <id>; <key>:<part> by default");
    command.add_flag("--one-slot", arguments->inOneSlot, "Name the parts so that they share the source's slot")
        ->excludes(name);
    addSwitch(command, "--dual-writes", arguments->plan, &SplitPlan::dualWrites,
              "Keep the application running; it must follow the marker");
    addRead(command, "--deadline", "TIME", into(arguments->plan, &SplitPlan::deadlineMs, parseTimeWithUnit),
            "How long the application may act on one reading of the marker; 2s by default");
    command.add_flag("--dry-run", arguments->isDryRun, "Preview, and make no job");
    addPace(command, arguments->pace);
    addPatience(command, arguments->source);
    addStrategies(command, *arguments);
    addStrategyDetails(command, arguments->plan);
    addLimits(command, arguments->limits);
}

void addJob(CLI::App& command, std::string& job)
{
    command.add_option("job", job, "A job's id, or the start of one")->type_name("JOB")->required();
}

void addAnswers(CLI::App& command, Step step, StepOptions& options)
{
    const std::string group = "Answers to what a step may ask";
    command.add_flag("--restore-marker", options.restoreMarker, "Write a marker that was lost again")->group(group);
    addChoice(
        command, "--vanished", {"restore", "emptied"},
        [&options](qsizetype index) { options.restoreVanished = index == 0; },
        "Restore parts that are gone from the source, or take them as emptied by the application")
        ->group(group);
    if (step == Step::Rollback) {
        addChoice(
            command, "--keep", {"source", "parts"},
            [&options](qsizetype index) { options.keep = static_cast<Side>(index); },
            "The side to keep if both have changed; the other is parked")
            ->group(group);
    }
    if (step == Step::Retire) {
        command
            .add_flag("--application-has-moved", options.applicationHasMoved,
                      "Go on where reads of the source cannot be seen")
            ->group(group);
    }
}

void describeStep(CLI::App& split, Actions& actions, Step step, const std::string& help)
{
    CLI::App& command = *split.add_subcommand(std::string(stepName(step)), help);
    const auto arguments = std::make_shared<StepArguments>(StepArguments{.step = step});
    actions[&command] = [arguments] { return runStep(*arguments); };
    StepOptions& options = arguments->options;
    addJob(command, arguments->job);
    command.add_flag("-y,--yes", arguments->isConfirmed,
                     writes(step) ? "Do not ask first" : "Has no effect: this step never asks");
    command.add_option("--json", arguments->json, "Write the report as JSON; - is standard output")->type_name("FILE");
    command.add_option("--connection", arguments->source.source, "A URL or saved connection, instead of the job's own")
        ->type_name("SOURCE");
    addPace(command, options.pace);
    addPatience(command, arguments->source);
    addConnectionOptions(command, arguments->source.options);
    if (step == Step::Observe)
        return;
    command.add_flag("--pause-on-alarm", options.pausesOnAlarm, "Past a limit, pause and ask at the terminal");
    addLimits(command, arguments->limits);
    if (writes(step))
        addAnswers(command, step, options);
    if (step == Step::Retire) {
        const auto read = [&options](const QString& text) {
            return parseMilliseconds(text).transform([&options](int64_t time) { options.quietSpell = time * 1ms; });
        };
        addRead(command, "--quiet-spell", "TIME", read, "For how long nobody may have used the source; 10s by default");
    }
}

void describeCode(CLI::App& split, Actions& actions)
{
    CLI::App& command = *split.add_subcommand("code", "Write the code through which an application uses the key");
    const auto arguments = std::make_shared<CodeArguments>();
    actions[&command] = [arguments] { return finishWith(writeCode(*arguments)); };
    addJob(command, arguments->job);
    addChoice(
        command, "--language", {"java", "go", "python", "typescript"},
        [&language = arguments->language](qsizetype index) { language = static_cast<Language>(index); }, "")
        ->required();
    command.add_flag_callback(
        "--final", [&form = arguments->form] { form = FacadeForm::Final; },
        "For after the purge: it uses the parts and never asks for the marker");
    command.add_option("--out", arguments->folder, "Where the files go; the current folder by default")
        ->type_name("DIR");
    command.add_flag("--force", arguments->mayReplace, "Replace files of the same names");
}

void describeJournal(CLI::App& split, Actions& actions)
{
    actions[split.add_subcommand("list", "List the jobs")] = listJobs;

    const auto job = std::make_shared<std::string>();
    const auto path = std::make_shared<std::string>("-");
    CLI::App* exporting = split.add_subcommand("export", "Write a job as JSON, for review or for another computer");
    addJob(*exporting, *job);
    exporting->add_option("file", *path, "Standard output by default")->type_name("FILE");
    actions[exporting] = [job, path] { return finishWith(exportJob(*job, *path)); };

    CLI::App* importing = split.add_subcommand("import", "Add an exported job to this computer's");
    importing->add_option("file", *path)->type_name("FILE")->required();
    actions[importing] = [path] { return finishWith(importJob(*path)); };

    CLI::App* forgetting = split.add_subcommand("forget", "Remove a job that has nothing under way from the list");
    addJob(*forgetting, *job);
    const CLI::Option* force =
        forgetting->add_flag("--force")->description("Even one that is under way, if its server is gone");
    actions[forgetting] = [job, force] { return finishWith(forgetJob(*job, force->count() > 0)); };
}

} // namespace

void describeSplit(CLI::App& app, Actions& actions)
{
    CLI::App& split = *app.add_subcommand("split", "Split a big key into parts, step by step")->require_subcommand(1);
    describePlan(split, actions);
    describeStep(split, actions, Step::Copy, "Make the parts equal to the source");
    describeStep(split, actions, Step::Verify, "Compare the parts with the source; writes nothing");
    describeStep(split, actions, Step::Switch, "Send the application to the parts");
    describeStep(split, actions, Step::Retire, "Park the source, once nobody uses it");
    describeStep(split, actions, Step::Purge, "Remove the parked source, for good");
    describeStep(split, actions, Step::Rollback, "Go back to the source, and remove what the job made");
    describeStep(split, actions, Step::Observe, "Show a job, its history, and whether the source is still used");
    describeCode(split, actions);
    describeJournal(split, actions);
}

} // namespace kc::cli
