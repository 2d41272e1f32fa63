#include "app/cli/connectioncommands.h"
#include "app/cli/hotcommand.h"
#include "app/cli/scancommand.h"
#include "core/base/platform.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>

using namespace kc;
using namespace kc::cli;

namespace {

void addSize(CLI::App& command, const std::string& flag, int64_t& bytes, const std::string& help, int64_t least = 0)
{
    const auto read = [&bytes, flag, least](const std::string& text) {
        const Result<int64_t> parsed = parseBytes(QString::fromStdString(text));
        if (!parsed)
            throw CLI::ValidationError(flag, parsed.error().message.toStdString());
        if (*parsed < least)
            throw CLI::ValidationError(flag, QObject::tr("Give at least %1.").arg(formatBytes(least)).toStdString());
        bytes = *parsed;
    };
    command.add_option_function<std::string>(flag, read, help)
        ->type_name("SIZE")
        ->default_str(exactBytesText(bytes).toStdString());
}

template <typename Number>
void addNumber(CLI::App& command, const std::string& flag, Number& number, Number least, const std::string& help)
{
    const auto read = [&number, least, flag](const std::string& text) {
        bool isNumber = false;
        const double value = QLocale(QLocale::English).toDouble(QString::fromStdString(text), &isNumber);
        if (!isNumber || !(value >= static_cast<double>(least) && value <= 1e9))
            throw CLI::ValidationError(flag,
                                       QObject::tr("Give a number from %1 to a billion.").arg(least).toStdString());
        number = static_cast<Number>(value);
    };
    command.add_option_function<std::string>(flag, read, help)
        ->type_name("N")
        ->default_str(QString::number(number).toStdString());
}

void addSource(CLI::App& command, SourceArguments& source)
{
    command
        .add_option("source", source.source,
                    "A redis://, rediss://, redis+sentinel:// or unix:// URL, or a saved connection")
        ->type_name("SOURCE")
        ->required();
    addConnectionOptions(command, source.options);
}

void addCommonOptions(CLI::App& command, SourceArguments& source, Pace& pace, ExportPaths& exports, size_t& top)
{
    addSource(command, source);
    addNumber(command, "--retry-seconds", source.retrySeconds, 0.0, "How long to try to get a dropped connection back");
    const auto readPace = [&pace](const std::string& text) {
        const qsizetype index =
            QStringList{"auto", "gentle", "full"}.indexOf(QString::fromStdString(text).trimmed().toLower());
        if (index < 0)
            throw CLI::ValidationError("--pace", "Give auto, gentle or full.");
        pace = static_cast<Pace>(index);
    };
    command.add_option_function<std::string>("--pace", readPace, "auto gives way to the server's own clients")
        ->type_name("auto|gentle|full");
    command.add_option("--csv", exports.csv, "Write CSV; - is standard output")->type_name("FILE");
    command.add_option("--json", exports.json, "Write JSON; - is standard output")->type_name("FILE");
    addNumber<size_t>(command, "--top", top, 1, "Rows to print when no file is asked for");
}

CLI::App* describeScan(CLI::App& app, ScanArguments& arguments)
{
    CLI::App& scan = *app.add_subcommand("scan", "Find every big key, and where the memory went");
    ScanOptions& options = arguments.options;
    Thresholds& limits = options.thresholds;
    addCommonOptions(scan, arguments.source, options.pace, arguments.exports, arguments.top);
    options.plan = ScanPlan::OnePass;
    scan.add_flag_callback(
        "--big-only", [&options] { options.plan = ScanPlan::BigOnly; },
        "Stop once every big key is known, and list only those");
    const auto readMatch = [&options](const std::string& glob) {
        options.match = globFromText(QString::fromStdString(glob));
    };
    scan.add_option_function<std::string>("--match", readMatch, "Only keys that match, as in SCAN")->type_name("GLOB");
    addSize(scan, "--big-bytes", limits.bytes.big, "Any key over this is big");
    addSize(scan, "--severe-bytes", limits.bytes.severe, "Any key over this is severe");
    addNumber<int64_t>(scan, "--big-fields", limits.hashFields.big, 0, "A hash over this is big");
    addNumber<int64_t>(scan, "--severe-fields", limits.hashFields.severe, 0, "A hash over this is severe");
    addNumber<int64_t>(scan, "--big-elements", limits.elements.big, 0, "Any other collection over this is big");
    addNumber<int64_t>(scan, "--severe-elements", limits.elements.severe, 0,
                       "Any other collection over this is severe");
    addSize(scan, "--memory", options.memoryBudget, "The ledger's budget; past it, small keys go to a temporary file",
            Ledger::LeastBudget);
    scan.add_flag("--strict", limits.strict, "Strings over 10 KiB are big too");
    scan.add_flag("--allow-refresh", options.mayRefreshKeys,
                  "Without MEMORY USAGE, scan even if that resets every key's idle time");
    return &scan;
}

CLI::App* describeHot(CLI::App& app, HotArguments& arguments)
{
    CLI::App& hot = *app.add_subcommand("hot", "Find the keys that get the most calls");
    addCommonOptions(hot, arguments.source, arguments.pace, arguments.exports, arguments.top);
    addNumber(hot, "--seconds", arguments.seconds, 0.1, "How long to watch");
    addNumber<int64_t>(hot, "--hot-calls", arguments.thresholds.hotCallsPerMinute, 0,
                       "A key with more calls a minute is hot");
    return &hot;
}

CLI::App* describeAdd(CLI::App& connections, AddArguments& arguments)
{
    CLI::App& add = *connections.add_subcommand("add", "Save a connection; it is read-only unless you say otherwise");
    Profile& profile = arguments.profile;
    const auto into = [](QString& text) {
        return [&text](const std::string& value) { text = QString::fromStdString(value); };
    };
    add.add_option_function<std::string>("name", into(profile.name))->required();
    add.add_option_function<std::string>("url", into(profile.url))->required();
    add.add_flag("--ask-password", arguments.askPassword, "Ask for the password, and keep it in the system's keychain");
    add.add_flag("--ask-sentinel-password", arguments.askSentinelPassword, "The same for the Sentinels' own");
    add.add_flag("--writable", profile.writable, "Allow writing");
    addConnectionOptions(add, profile);
    return &add;
}

// Names at most one flag, without its value: the rest may be a password.
QString describeExtras(const std::vector<std::string>& words)
{
    const auto flag = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
    if (flag == words.end())
        return QObject::tr(
            "There are too many arguments. Run keycleave-cli --help for the commands and their options.");
    return QObject::tr("There is no option %1. For a password, use --password-file or REDISCLI_AUTH. Run keycleave-cli "
                       "--help for the rest.")
        .arg(abbreviated(flag->substr(0, flag->starts_with("--") ? flag->find('=') : 2), 40));
}

Exit run(int argc, char** argv)
{
    CLI::App app("Finds big keys and hot keys in Redis and Valkey.", "keycleave-cli");
    app.set_version_flag("--version", "keycleave-cli " KEYCLEAVE_VERSION);
    app.require_subcommand(1);
    app.footer("Exit status: 0 done, 1 failed or refused, 2 wrong usage, 3 a partial result.");
    ScanArguments scan;
    HotArguments hot;
    SourceArguments tested;
    AddArguments added;
    std::string removed;
    std::map<const CLI::App*, std::function<Exit()>> actions;
    actions[describeScan(app, scan)] = [&] { return runScan(scan); };
    actions[describeHot(app, hot)] = [&] { return runHot(hot); };
    CLI::App* test = app.add_subcommand("test", "List what a server permits, and what that rules out");
    addSource(*test, tested);
    actions[test] = [&] { return testConnection(tested); };
    CLI::App& saved =
        *app.add_subcommand("connections", "The saved connections, which the window shares")->require_subcommand(1);
    actions[saved.add_subcommand("list", "List them")] = listConnections;
    actions[describeAdd(saved, added)] = [&] { return addConnection(added); };
    CLI::App* remove = saved.add_subcommand("remove", "Remove one, and its passwords");
    remove->add_option("name", removed)->required();
    actions[remove] = [&] { return removeConnection(removed); };
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& done) {
        return static_cast<Exit>(app.exit(done));
    } catch (const CLI::ExtrasError&) {
        return complain({Error::Kind::Invalid, describeExtras(app.remaining(true))});
    } catch (const CLI::ParseError& error) {
        return complain({Error::Kind::Invalid,
                         QObject::tr("%1\nRun keycleave-cli --help for the commands and their options.")
                             .arg(withoutCredentials(error.what()))});
    }
    platform::catchInterrupts();
    return std::ranges::find_if(actions, [](const auto& action) { return action.first->parsed(); })->second();
}

} // namespace

int main(int argc, char** argv)
{
    if (const auto status = relayIfAskpass(argc, argv))
        return *status;
    int noArguments = 1; // Qt must not take any for its own
    const QCoreApplication application(noArguments, argv);
    platform::ignoreWriteSignals();
    return static_cast<int>(run(argc, argv));
}
