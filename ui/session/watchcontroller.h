#pragma once

#include "core/hot/hotwatch.h"
#include "core/triage/keyevidence.h"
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
    EvidenceByKey evidence;  // of the ranked keys
    std::vector<Line> lines; // the top keys, and the selected one
};

// Runs one instance's hot watch, or reads a saved monitor log, and ranks the keys over the time that is in view.
class WatchController : public QObject {
    Q_OBJECT
public:
    WatchController();

    void start(const Endpoint& endpoint, const WatchOptions& options);
    // If it can be read, it replaces what was watched.
    void openLog(const QString& path);
    void stop();
    bool isRunning() const { return m_job != nullptr; }
    const WatchProgress& progress() const { return m_progress; }
    const QString& logBeingRead() const { return m_logBeingRead; }
    const QString& logShown() const { return m_logShown; }

    // None follows the latest minute, or shows the whole of a log.
    void setRange(std::optional<TimeRange> range);
    bool isFollowing() const { return !m_range; }
    void setSelectedKey(std::optional<KeyRef> key);

    const std::shared_ptr<const HotView>& view() const { return m_view.value(); }

signals:
    void progressed();
    void viewChanged();
    void ended();

private:
    template <typename Source>
    void run(std::shared_ptr<Source> source);
    void poll();
    Refresher<HotView>::Compute prepareView() const;

    std::function<WatchProgress()> m_readProgress;
    WatchProgress m_progress;
    QString m_logBeingRead;
    QString m_logShown;
    std::optional<TimeRange> m_range;
    std::optional<KeyRef> m_selectedKey;
    Refresher<HotView> m_view{[this] { return prepareView(); }, [this] { emit viewChanged(); }};
    QTimer m_poll;
    std::unique_ptr<Job> m_job;
};

} // namespace kc::ui
