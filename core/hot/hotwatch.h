#pragma once

#include "core/base/guarded.h"
#include "core/base/job.h"
#include "core/hot/timeline.h"
#include "core/redis/endpoint.h"
#include "core/redis/pacer.h"

#include <QStringList>

namespace kc {

struct WatchOptions {
    std::optional<Seconds> duration; // none means until stopped
    Pace pace = Pace::Auto;
    bool mayRunUnguarded = false; // the user's answer to Error::Kind::NeedsConsent
};

struct WatchProgress {
    HotTimeline timeline;
    double watchedShare = 0; // of the last tick
    int64_t skippedBursts = 0;
    QString waitReason;
    QString skipReason; // the last one
    QStringList notes;
    std::optional<Error> error;
    bool ended = false;
};

// Finds hot keys by sampling MONITOR in short bursts. run() belongs on a worker thread; progress() is for any.
class HotWatch {
public:
    HotWatch(Endpoint endpoint, WatchOptions options, HotTimeline earlier = {});

    void run(JobControl& control);
    WatchProgress progress() const { return m_progress.get(); }

private:
    Status watch(JobControl& control);

    Endpoint m_endpoint;
    WatchOptions m_options;
    Guarded<WatchProgress> m_progress;
};

} // namespace kc
