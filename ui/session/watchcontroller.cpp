#include "ui/session/watchcontroller.h"

#include "ui/base/theme.h"

namespace kc::ui {
namespace {

constexpr double FollowedSeconds = 60;
constexpr double LeastSecondsShown = 15;

TimeRange latestRange(const HotTimeline& timeline)
{
    const double from = std::max(timeline.ticks().front()->start, timeline.ticks().back()->end - FollowedSeconds);
    return {from, std::max(timeline.ticks().back()->end, from + LeastSecondsShown)};
}

} // namespace

WatchController::WatchController()
{
    m_poll.setInterval(100ms);
    connect(&m_poll, &QTimer::timeout, this, &WatchController::poll);
}

void WatchController::start(const Endpoint& endpoint, const WatchOptions& options)
{
    if (isRunning())
        return;
    m_watch = std::make_shared<HotWatch>(endpoint, options, m_progress.timeline);
    m_progress = m_watch->progress();
    m_job = std::make_unique<Job>([watch = m_watch](JobControl& control) { watch->run(control); });
    m_range.reset();
    m_poll.start();
    emit progressed();
}

void WatchController::stop()
{
    if (m_job)
        m_job->control().stop();
}

void WatchController::setRange(std::optional<TimeRange> range)
{
    m_range = range;
    m_view.refreshNow();
}

void WatchController::setSelectedKey(std::optional<KeyRef> key)
{
    if (std::exchange(m_selectedKey, std::move(key)) != m_selectedKey && view())
        m_view.refreshNow();
}

void WatchController::poll()
{
    const WatchProgress before = std::exchange(m_progress, m_watch->progress());
    if (m_progress.timeline.ticks() != before.timeline.ticks())
        m_view.refreshSoon();
    if (m_progress.ended) {
        m_job.reset();
        m_poll.stop();
    }
    emit progressed();
    if (m_progress.ended)
        emit ended();
}

Refresher<HotView>::Compute WatchController::prepareView() const
{
    return [timeline = m_progress.timeline, range = m_range,
            selected = m_selectedKey](const std::stop_token&) -> std::shared_ptr<const HotView> {
        if (timeline.ticks().empty())
            return nullptr;
        auto view = std::make_shared<HotView>();
        view->range = range ? *range : latestRange(timeline);
        view->ranking = timeline.rank(view->range.from, view->range.to);
        for (const KeyHeat& heat : view->ranking.keys) {
            // One colour is kept back for the selected key.
            if (view->lines.size() + 1 < colors::SeriesCount || heat.key == selected)
                view->lines.push_back({heat.key, timeline.series(heat.key)});
        }
        return view;
    };
}

} // namespace kc::ui
