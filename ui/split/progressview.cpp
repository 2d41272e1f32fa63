#include "ui/split/progressview.h"

#include "core/base/units.h"
#include "ui/split/jobtext.h"

namespace kc::ui {
namespace {

constexpr int BarSteps = 1000;

QString latencyText(Seconds latency)
{
    if (latency <= 0s)
        return {};
    return latency < 10ms ? QObject::tr("%1 ms").arg(latency.count() * 1000, 0, 'f', 1) : formatDuration(latency);
}

} // namespace

ProgressView::ProgressView()
{
    m_activity->setObjectName("progressActivity");
    m_bar->setTextVisible(false);
    m_bar->setAccessibleName(QObject::tr("Progress"));
    QVBoxLayout* layout = column({m_activity, m_bar});
    layout->addLayout(row({m_done, m_rate, m_timeLeft, m_latency}));
    layout->addWidget(m_wait);
    setLayout(layout);
}

void ProgressView::display(const SplitProgress& progress, bool isPaused)
{
    const auto amount = [&](int64_t count) { return progress.inBytes ? formatBytes(count) : formatCount(count); };
    const QString activity = progress.activity.isEmpty() ? QObject::tr("Starting") : progress.activity;
    QStringList headline{isPaused ? QObject::tr("%1 (paused)").arg(activity) : activity + u'…',
                         familyText(progress.keys)};
    headline.removeAll(QString());
    m_activity->setFullText(headline.join(QStringLiteral("   ")));

    const bool hasTotal = progress.total > 0;
    m_bar->setMaximum(hasTotal || isPaused ? BarSteps : 0);
    m_bar->setValue(hasTotal ? static_cast<int>(std::min(progress.done, progress.total) * BarSteps / progress.total)
                             : 0);
    const bool isMoving = progress.done > 0 && !isPaused;
    const std::optional<Seconds> left = isMoving ? progress.timeLeft() : std::nullopt;
    m_done->display(hasTotal || progress.done > 0 ? amount(progress.done) : QString(),
                    hasTotal ? QObject::tr("of %1").arg(amount(progress.total)) : QString());
    m_rate->display(isMoving ? amount(qRound64(progress.perSecond())) : QString(),
                    isMoving ? QObject::tr("a second") : QString());
    m_timeLeft->display(left ? formatDuration(*left) : QString(), left ? QObject::tr("in this pass") : QString());
    m_latency->display(latencyText(progress.latency));
    m_wait->showNotice(progress.waitReason);
}

} // namespace kc::ui
