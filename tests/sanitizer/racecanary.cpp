// Races on purpose, to show that neither starting a process nor the suppressions blind the thread sanitizer.

#include "core/base/job.h"

#include <QCoreApplication>
#include <QProcess>

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    static std::atomic_bool hasWritten = false;
    static volatile int unguarded = 0;
    const kc::Job job([](kc::JobControl& control) {
        unguarded = 1;
        hasWritten.store(true, std::memory_order_relaxed);
        static_cast<void>(control.sleepFor(kc::Seconds(60)));
    });
    QProcess::execute("true", {});
    while (!hasWritten.load(std::memory_order_relaxed)) {}
    return unguarded == 1 ? 0 : 1;
}
