#pragma once

#include "tests/support/fixtures.h"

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

} // namespace kc::test
