#pragma once

#include "core/hot/hotwatch.h"
#include "ui/base/refresher.h"

namespace kc::ui {

struct TimeRange {
    double from = 0;
    double to = 0;
};

struct HotView {
    struct Line {
        KeyRef key;
        std::vector<CallRate> rates;
    };

    TimeRange range;
    HotRanking ranking;      // over the range
    std::vector<Line> lines; // the top keys, and the selected one
};

// Runs one instance's hot watch, and ranks its keys over the time that is in view.
class WatchController : public QObject {
    Q_OBJECT
public:
    WatchController();

    void start(const Endpoint& endpoint, const WatchOptions& options);
    void stop();
    bool isRunning() const { return m_job != nullptr; }
    const WatchProgress& progress() const { return m_progress; }

    // None follows the latest minute.
    void setRange(std::optional<TimeRange> range);
    bool isFollowing() const { return !m_range; }
    void setSelectedKey(std::optional<KeyRef> key);

    const std::shared_ptr<const HotView>& view() const { return m_view.value(); }

signals:
    void progressed();
    void viewChanged();
    void ended();

private:
    void poll();
    Refresher<HotView>::Compute prepareView() const;

    std::shared_ptr<HotWatch> m_watch;
    WatchProgress m_progress;
    std::optional<TimeRange> m_range;
    std::optional<KeyRef> m_selectedKey;
    Refresher<HotView> m_view{[this] { return prepareView(); }, [this] { emit viewChanged(); }};
    QTimer m_poll;
    std::unique_ptr<Job> m_job;
};

} // namespace kc::ui
