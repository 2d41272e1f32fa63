#pragma once

#include "core/base/guarded.h"
#include "core/keys/ledger.h"
#include "core/scan/readsession.h"
#include "core/scan/scanprogress.h"

namespace kc {

enum class ScanPlan {
    BigOnly,    // stop once every key is sized and every big one is known
    SizesFirst, // then go over the small keys again for their types and TTLs
    OnePass,    // the same result with less work for the server, but no early answer
};

struct ScanOptions {
    std::string match; // a glob; empty means every key
    Pace pace = Pace::Auto;
    ScanPlan plan = ScanPlan::SizesFirst;
    Thresholds thresholds;
    bool mayRefreshKeys = false; // the user's answer to Error::Kind::NeedsConsent
};

// Fills a ledger from a live server: first every key's size, then the rest. run() belongs on a worker thread;
// the other calls are for any thread.
class Scan {
public:
    Scan(Endpoint endpoint, ScanOptions options);

    void run(JobControl& control);

    ScanProgress progress() const { return m_progress.get(); }
    const std::shared_ptr<Ledger>& ledger() const { return m_ledger; }

private:
    Status runPhases(JobControl& control);
    Status checkFeatures(const ReadSession& session);
    Status sizeDatabase(ReadSession& session, int database, int64_t keys);
    Status walkDoubtfulKeys(ReadSession& session, const std::vector<Probe>& doubtful);
    Status fillInDetails(ReadSession& session);
    void record(int database, std::span<Probe> probes);
    void beginPhase(ScanProgress::Phase phase, int64_t expected);
    void advance(int64_t keys);

    Endpoint m_endpoint;
    ScanOptions m_options;
    std::shared_ptr<Ledger> m_ledger = std::make_shared<Ledger>();
    Guarded<ScanProgress> m_progress;

    int64_t m_deniedKeys = 0;
    TimePoint m_rateMark;
    int64_t m_doneAtRateMark = 0;
};

} // namespace kc
