#pragma once

#include "core/transfer/progress.h"
#include "ui/base/widgets.h"

#include <QProgressBar>

namespace kc::ui {

// How far a preview or a step is, how fast it goes, and why it waits.
class ProgressView : public QWidget {
public:
    ProgressView();

    void display(const SplitProgress& progress, bool isPaused = false);

private:
    ElidedLabel* m_activity = new ElidedLabel;
    QProgressBar* m_bar = new QProgressBar;
    Figure* m_done = new Figure("progressDone", QObject::tr("Done"));
    Figure* m_rate = new Figure("progressRate", QObject::tr("Rate"));
    Figure* m_timeLeft = new Figure("progressTimeLeft", QObject::tr("Time left"));
    Figure* m_latency = new Figure("progressLatency", QObject::tr("Server latency"));
    Callout* m_wait = new Callout("waitReason");
};

} // namespace kc::ui
