#pragma once

#include "core/hot/nodewatch.h"
#include "core/topology/deployment.h"

namespace kc {

struct WatchProgress {
    HotTimeline timeline;
    std::shared_ptr<const KeyUses> uses = std::make_shared<KeyUses>(); // over all of the time
    double readShare = 0;                                              // of a saved log
    double watchedShare = 0; // of the last tick, on the node that was sampled least
    int64_t skippedBursts = 0;
    size_t nodesWatched = 0;
    QString waitReason;
    QString skipReason; // the last one
    QStringList notes;
    QStringList gaps; // nodes that were not watched for some or all of the time
    std::optional<Error> error;
    bool ended = false;
};

// Finds hot keys on every node of a deployment. run() belongs on a worker thread; progress() is for any.
class HotWatch {
public:
    HotWatch(Endpoint endpoint, WatchOptions options, const WatchProgress& earlier = {});

    // It finds the nodes itself unless they are given.
    void run(JobControl& control, const Deployment* known = nullptr);
    WatchProgress progress() const { return m_progress.get(); }

private:
    Endpoint m_endpoint;
    WatchOptions m_options;
    Guarded<WatchProgress> m_progress;
};

} // namespace kc
