// Times the real wizard with its recommended plan, and rolls it back: bench_wizard URL KEY.

#include "tests/bench/stopwatch.h"
#include "tests/ui/wizarddriver.h"

#include <QApplication>

#include <cstdio>

using namespace kc::test;

int main(int argc, char** argv)
{
    if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    WizardDriver user;
    user.openWritable(QApplication::arguments().value(1));
    QTest::qWait(200);
    const StallMeter stalls;

    user.split(QApplication::arguments().value(2));
    const double preview = secondsOf([&] { user.preview(); });
    user.keepPlan();
    user.click("next");
    QString trouble;
    const double copy = secondsOf([&] { trouble += user.run(); });
    const double rollback = secondsOf([&] { trouble += user.run("rollBack"); });
    std::printf("preview %.2f s, copy %.2f s, rollback %.2f s; longest stall %.0f ms %s\n", preview, copy, rollback,
                stalls.longestMs(), qPrintable(trouble));
    return trouble.isEmpty() ? 0 : 1;
}
