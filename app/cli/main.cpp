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

void addSize(CLI::App& command, const std::string& flag, int64_t& bytes, const std::string& help)
{
    const auto read = [&bytes, flag](const std::string& text) {
        const Result<int64_t> parsed = parseBytes(QString::fromStdString(text));
        if (!parsed)
            throw CLI::ValidationError(flag, parsed.error().message.toStdString());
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

void addCommonOptions(CLI::App& command, std::string& source, Pace& pace, ExportPaths& exports, size_t& top)
{
    command.add_option("source", source, "redis://[user:password@]host[:port][/db] or unix:///path")
        ->type_name("URL")
        ->required();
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
    scan.add_flag("--strict", limits.strict, "Strings over 10 KiB are big too");
    scan.add_flag("--allow-refresh", options.mayRefreshKeys,
                  "Without MEMORY USAGE, scan even if that resets every key's idle time");
    return &scan;
}

void describeHot(CLI::App& app, HotArguments& arguments)
{
    CLI::App& hot = *app.add_subcommand("hot", "Find the keys that get the most calls");
    addCommonOptions(hot, arguments.source, arguments.pace, arguments.exports, arguments.top);
    addNumber(hot, "--seconds", arguments.seconds, 0.1, "How long to watch");
    addNumber<int64_t>(hot, "--hot-calls", arguments.thresholds.hotCallsPerMinute, 0,
                       "A key with more calls a minute is hot");
}

Exit run(int argc, char** argv)
{
    CLI::App app("Finds big keys and hot keys in Redis and Valkey.", "keycleave-cli");
    app.set_version_flag("--version", "keycleave-cli " KEYCLEAVE_VERSION);
    app.require_subcommand(1);
    app.footer("Exit status: 0 done, 1 failed or refused, 2 wrong usage, 3 a partial result.");
    ScanArguments scan;
    HotArguments hot;
    const CLI::App* scanCommand = describeScan(app, scan);
    describeHot(app, hot);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& done) {
        return static_cast<Exit>(app.exit(done));
    } catch (const CLI::ParseError& error) {
        return complain({Error::Kind::Invalid,
                         QObject::tr("%1\nRun keycleave-cli --help for the commands and their options.")
                             .arg(withoutCredentials(error.what()))});
    }
    platform::catchInterrupts();
    return scanCommand->parsed() ? runScan(scan) : runHot(hot);
}

} // namespace

int main(int argc, char** argv)
{
    int noArguments = 1; // Qt must not take any for its own
    const QCoreApplication application(noArguments, argv);
    platform::ignoreWriteSignals();
    return static_cast<int>(run(argc, argv));
}
