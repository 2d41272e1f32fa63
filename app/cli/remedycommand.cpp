#include "app/cli/remedycommand.h"

#include "app/cli/jobcommands.h"
#include "app/cli/remedysteps.h"
#include "core/base/units.h"
#include "core/remedy/copies.h"
#include "core/remedy/remedyjournal.h"

namespace kc::cli {
namespace {

using Arguments = std::shared_ptr<RemedyArguments>;

template <typename Value, typename Parser>
OptionReader into(Value& value, Parser parse)
{
    return [&value, parse](const QString& text) {
        return parse(text).transform([&value](const auto& parsed) { value = parsed; });
    };
}

Result<std::string> parseName(const QString& text)
{
    return bytesFromText(text);
}

Result<QString> parsePath(const QString& text)
{
    if (text == u'-')
        return fail(Error::Kind::Invalid, QObject::tr("An archive is read back and resumed, so it needs a file."));
    return text;
}

void addRunOptions(CLI::App& command, RemedyArguments& arguments)
{
    command.add_flag("-y,--yes", arguments.isConfirmed, "Do not ask first");
    addPace(command, arguments.pace);
    addPatience(command, arguments.source);
    Changes<JobLimits>& limits = arguments.limits;
    const auto readMemory = [&limits](const QString& text) {
        return parseBytesFrom(1, text).transform(
            [&](int64_t bytes) { limits.set(&JobLimits::memoryLimit, std::optional(bytes)); });
    };
    const auto readLatency = [&limits](const QString& text) {
        return parseMilliseconds(text).transform([&](int64_t time) { limits.set(&JobLimits::latencyLimitMs, time); });
    };
    for (CLI::Option* option :
         {addRead(command, "--memory-limit", "SIZE", readMemory, "Keep each node's memory under this"),
          command.add_flag_callback(
              "--may-evict", [&limits] { limits.set(&JobLimits::mayEvict, true); },
              "This is a cache, and the job may cause eviction"),
          addRead(command, "--latency-limit", "TIME", readLatency,
                  "Stop an archive, a restore or copies when the server takes this long to answer; 250ms by default")})
        option->group("Limits, which the job keeps");
}

// An option that takes a list would read "[a,b]" as two names, so all but the first are left over.
Status takeFurtherKeys(const CLI::App& command, RemedyArguments& arguments)
{
    for (const std::string& word : command.remaining()) {
        if (word.starts_with('-') && word != "--")
            return fail(Error::Kind::Invalid,
                        QObject::tr("There is no option %1. If it is a key, write its first dash as \\x2d.")
                            .arg(abbreviated(word.substr(0, word.starts_with("--") ? word.find('=') : 2), 40)));
        if (word != "--")
            arguments.keys.push_back(word);
    }
    return {};
}

struct NewRemedy {
    CLI::App& command;
    RemedyPlan& plan;
};

NewRemedy describeKind(CLI::App& remedy, Actions& actions, RemedyKind kind, const std::string& help)
{
    CLI::App& command = *remedy.add_subcommand(std::string(remedyName(kind)), help);
    const Arguments arguments = std::make_shared<RemedyArguments>(RemedyArguments{.plan = {.kind = kind}});
    actions[&command] = [arguments, &command] {
        return finishWith(takeFurtherKeys(command, *arguments).and_then([&] { return startRemedy(*arguments); }));
    };
    addSource(command, arguments->source);
    if (kind != RemedyKind::Restore) {
        command.allow_extras()->add_option_function<std::string>(
            "KEY", [&keys = arguments->keys](const std::string& key) { keys.push_back(key); },
            "Any number of keys; \\xHH stands for a byte");
        command.add_option("--match", arguments->match, "Every key that matches, as in SCAN")->type_name("GLOB");
        command.add_option("--keys-from", arguments->csv, "The keys in a scan's CSV")->type_name("FILE");
    }
    CLI::Option* dryRun = command.add_flag("--dry-run", arguments->isDryRun, "Preview, and make no job");
    command.add_flag("--plan-only", arguments->isPlanOnly, "Make the job, to apply later")->excludes(dryRun);
    addRunOptions(command, *arguments);
    return {command, arguments->plan};
}

void describeExpire(const NewRemedy& remedy)
{
    const auto& [command, plan] = remedy;
    addRead(command, "--ttl", "TIME", into(plan.ttlMs, parseMilliseconds), "Like 90s, 15min, 2h or 7d")->required();
    addRead(command, "--jitter", "TIME", into(plan.jitterMs, parseMilliseconds),
            "Add up to this much; for several keys, a tenth of the TTL by default");
    command.add_flag("--replace", plan.replacesTtls, "Also for keys that have a TTL");
    command.add_flag("--allow-slow-expiry", plan.allowsSlowExpiry,
                     "Even if a big key would stall the server as it expires");
}

void describeTrim(const NewRemedy& remedy)
{
    const auto& [command, plan] = remedy;
    addRead(command, "--keep", "N", into(plan.keepCount, parseCount), "Keep this many elements");
    addRead(command, "--older-than", "TIME", into(plan.maxAgeMs, parseMilliseconds), "Or trim by age, like 30d");
    addChoice(
        command, "--keep-end", {"tail", "head"},
        [&end = plan.keptEnd](qsizetype index) { end = static_cast<KeptEnd>(index + 1); },
        "A list's newest end: tail for RPUSH, head for LPUSH. For a sorted set, head keeps the lowest scores");
    addRead(command, "--time-after", "TEXT", into(plan.timeAfter, parseName),
            "In a list's item, the text that comes before its time");
    addRead(command, "--out", "FILE", into(plan.archivePath, parsePath), "The archive; in the data folder by default");
}

void describeArchive(const NewRemedy& remedy)
{
    const auto& [command, plan] = remedy;
    addRead(command, "--out", "FILE", into(plan.archivePath, parsePath), "The archive to make")->required();
    CLI::Option* removes = command.add_flag("--delete", plan.removesKeys, "Park the keys first, as a safe delete does");
    command
        .add_flag("--allow-writes", plan.allowsWrites, "Archive a key even while it is written; it may not be exact")
        ->excludes(removes);
}

void describeRestore(const NewRemedy& remedy)
{
    const auto& [command, plan] = remedy;
    addRead(command, "archive", "FILE", into(plan.archivePath, parsePath), "What an archive or a trim wrote")
        ->required();
    addRead(command, "--as", "KEY", into(plan.newName, parseName), "Another name for the archive's one key");
    command.add_flag("--no-ttls", plan.dropsTtls, "Restore keys and fields without their TTLs");
}

void describeCopies(const NewRemedy& remedy)
{
    const auto& [command, plan] = remedy;
    addNumber<int64_t>(command, "--copies", plan.copies, 1, "How many; one for each shard by default");
    command.get_option("--copies")->default_str("");
    addRead(command, "--max-lag", "TIME", into(plan.staleMs, parseMilliseconds),
            "How old a read from a copy may be at worst; 2s by default");
}

CLI::App& addJobCommand(CLI::App& remedy, std::string_view name, const std::string& help, std::string& job)
{
    CLI::App& command = *remedy.add_subcommand(std::string(name), help);
    command.add_option("job", job, "A job's id, or the start of one")->type_name("JOB")->required();
    return command;
}

void describeStep(CLI::App& remedy, Actions& actions, RemedyStep step, const std::string& help)
{
    const Arguments arguments = std::make_shared<RemedyArguments>();
    CLI::App& command = addJobCommand(remedy, stepName(step), help, arguments->job);
    actions[&command] = [arguments, step] { return finishWith(runRemedyStep(*arguments, step)); };
    command.add_option("--connection", arguments->source.source, "A URL or saved connection, instead of the job's own")
        ->type_name("SOURCE");
    addConnectionOptions(command, arguments->source.options);
    addRunOptions(command, *arguments);
}

Status writeCopiesCode(const CodeArguments& arguments)
{
    KC_LET(job, journal::findRemedy(QString::fromStdString(arguments.job)));
    KC_LET(files, generateCopiesCode(job, arguments.language));
    return writeFiles(files, arguments);
}

void describeJournal(CLI::App& remedy, Actions& actions)
{
    const auto code = std::make_shared<CodeArguments>();
    CLI::App& writing =
        addJobCommand(remedy, "code", "Write the code through which an application uses copies", code->job);
    addChoice(
        writing, "--language", {"java", "go", "python", "typescript"},
        [&language = code->language](qsizetype index) { language = static_cast<Language>(index); }, "")
        ->required();
    writing.add_option("--out", code->folder, "Where the files go; the current folder by default")->type_name("DIR");
    writing.add_flag("--force", code->mayReplace, "Replace files of the same names");
    actions[&writing] = [code] { return finishWith(writeCopiesCode(*code)); };

    const auto job = std::make_shared<std::string>();
    actions[remedy.add_subcommand("list", "List the remedies")] = listRemedies;
    actions[&addJobCommand(remedy, "status", "Show a remedy and its history", *job)] = [job] {
        return finishWith(showRemedy(*job));
    };
    CLI::App& forgetting =
        addJobCommand(remedy, "forget", "Remove a remedy that is purged or undone from the list", *job);
    const CLI::Option* force = forgetting.add_flag("--force")->description("Any other too, if its server is gone");
    actions[&forgetting] = [job, force] {
        return finishWith(journal::forgetRemedy(QString::fromStdString(*job), force->count() > 0));
    };
}

} // namespace

void describeRemedy(CLI::App& app, Actions& actions)
{
    using enum RemedyKind;
    CLI::App& remedy =
        *app.add_subcommand("remedy", "Delete, expire, trim, archive or copy keys, with undo")->require_subcommand(1);
    describeKind(remedy, actions, Delete, "Park keys under other names; purge frees them later");
    describeExpire(describeKind(remedy, actions, Expire, "Set a TTL"));
    describeTrim(describeKind(remedy, actions, Trim, "Trim lists, sorted sets or streams, and archive what goes"));
    describeArchive(describeKind(remedy, actions, Archive, "Write keys to a file"));
    describeRestore(describeKind(remedy, actions, Restore, "Make the keys of an archive again"));
    describeCopies(describeKind(remedy, actions, Copies, "Copy a hot key to other shards"));
    describeStep(remedy, actions, RemedyStep::Apply, "Run a remedy that is planned, or resume it");
    describeStep(remedy, actions, RemedyStep::Undo, "Take a remedy back");
    describeStep(remedy, actions, RemedyStep::Purge, "Give up the undo, and free what is parked");
    describeJournal(remedy, actions);
}

} // namespace kc::cli
