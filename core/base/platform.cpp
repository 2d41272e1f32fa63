#include "core/base/platform.h"

#include <atomic>
#include <csignal>
#include <unistd.h>

namespace kc::platform {
namespace {

std::atomic_bool interrupted = false;

} // namespace

bool isInputTerminal()
{
    return isatty(STDIN_FILENO) != 0;
}

bool isErrorTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

void catchInterrupts()
{
    struct sigaction action = {};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

bool wasInterrupted()
{
    return interrupted;
}

void ignoreWriteSignals()
{
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

QStringList tiedToInput(const QStringList& command, const QString& directory)
{
    static const QString supervisor = QStringLiteral(R"(
        directory=$1; shift
        trap '' HUP INT TERM PIPE
        exec 3<&0
        "$@" 3<&- & child=$!
        { read -r _ <&3; kill -KILL "$child"; } & guard=$!
        wait "$child"; status=$?
        kill -KILL "$guard" 2>/dev/null
        rm -rf -- "$directory"
        exit "$status")");
    return QStringList{"/bin/sh", "-c", supervisor, "keycleave-supervisor", directory} + command;
}

} // namespace kc::platform
