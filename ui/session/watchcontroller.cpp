#include "ui/session/watchcontroller.h"

#include "core/hot/monitorlog.h"
#include "ui/base/theme.h"

namespace kc::ui {
namespace {

constexpr double FollowedSeconds = 60;
constexpr double LeastSecondsShown = 15;

TimeRange latestRange(const HotTimeline& timeline, bool isLog)
{
    if (isLog)
        return {timeline.ticks().front()->start, timeline.ticks().back()->end};
    const double from = std::max(timeline.ticks().front()->start, timeline.ticks().back()->end - FollowedSeconds);
    return {from, std::max(timeline.ticks().back()->end, from + LeastSecondsShown)};
}

} // namespace

WatchController::WatchController()
{
    m_poll.setInterval(100ms);
    connect(&m_poll, &QTimer::timeout, this, &WatchController::poll);
}

template <typename Source>
void WatchController::run(std::shared_ptr<Source> source)
{
    m_readProgress = [source] { return source->progress(); };
    m_job = std::make_unique<Job>([source](JobControl& control) { source->run(control); });
    m_poll.start();
    emit progressed();
}

void WatchController::start(const Endpoint& endpoint, const WatchOptions& options)
{
    if (isRunning())
        return;
    const bool showedLog = !std::exchange(m_logShown, {}).isEmpty();
    const auto watch = std::make_shared<HotWatch>(endpoint, options, showedLog ? WatchProgress() : m_progress);
    m_progress = watch->progress();
    m_range.reset();
    if (showedLog)
        m_view.reset();
    run(watch);
}

void WatchController::openLog(const QString& path)
{
    if (isRunning())
        return;
    m_logBeingRead = path;
    m_progress = {m_progress.timeline, m_progress.uses};
    run(std::make_shared<MonitorLog>(path));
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
    const WatchProgress before = std::exchange(m_progress, m_readProgress());
    if (!m_logBeingRead.isEmpty() && m_progress.timeline.ticks().empty()) {
        m_progress.timeline = before.timeline;
        m_progress.uses = before.uses;
    } else if (!m_logBeingRead.isEmpty()) {
        m_logShown = m_logBeingRead;
        m_range.reset();
    }
    if (m_progress.timeline.ticks() != before.timeline.ticks())
        m_view.refreshSoon();
    if (m_progress.ended) {
        m_job.reset();
        m_logBeingRead.clear();
        m_poll.stop();
    }
    emit progressed();
    if (m_progress.ended)
        emit ended();
}

Refresher<HotView>::Compute WatchController::prepareView() const
{
    return [timeline = m_progress.timeline, uses = m_progress.uses, range = m_range, isLog = !m_logShown.isEmpty(),
            selected = m_selectedKey](const std::stop_token&) -> std::shared_ptr<const HotView> {
        if (timeline.ticks().empty())
            return nullptr;
        auto view = std::make_shared<HotView>();
        view->range = range ? *range : latestRange(timeline, isLog);
        view->ranking = timeline.rank(view->range.from, view->range.to);
        view->evidence = evidenceOf(view->ranking, *uses);
        for (const KeyHeat& heat : view->ranking.keys) {
            // One colour is kept back for the selected key.
            if (view->lines.size() + 1 < colors::SeriesCount || heat.key == selected)
                view->lines.push_back({heat.key, timeline.series(heat.key)});
        }
        return view;
    };
}

} // namespace kc::ui
