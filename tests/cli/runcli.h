#pragma once

#include "tests/support/fixtures.h"

#include <QDirIterator>

namespace kc::test {

constexpr auto CliProgram = KEYCLEAVE_BIN "/keycleave-cli";

struct CliRun {
    int status = -1;
    QByteArray output;
    QString messages;
};

inline void startCli(QProcess& process, const QStringList& arguments)
{
    process.start(CliProgram, arguments);
    process.closeWriteChannel();
}

inline CliRun finish(QProcess& process)
{
    const bool ended = process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

inline CliRun runCli(const QStringList& arguments)
{
    QProcess process;
    startCli(process, arguments);
    return finish(process);
}

inline bool isStoredAnywhere(const QByteArray& secret)
{
    for (QDirIterator files(qEnvironmentVariable("XDG_DATA_HOME"), QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();) {
        if (readFile(files.next()).contains(secret))
            return true;
    }
    return false;
}

// Runs the command line at a terminal, and types each answer once its question has come.
inline CliRun converse(const QStringList& arguments, const QList<std::pair<QByteArray, QByteArray>>& dialogue)
{
    QProcess terminal;
    terminal.start("script", {"-qec", QString(CliProgram) + " '" + arguments.join("' '") + u'\'', "/dev/null"});
    QByteArray screen;
    for (const auto& [question, answer] : dialogue) {
        waitUntil([&, &wanted = question] { return (screen += terminal.readAllStandardOutput()).contains(wanted); },
                  question);
        terminal.write(answer + '\n');
    }
    CliRun run = finish(terminal);
    run.output.prepend(screen);
    return run;
}

} // namespace kc::test
