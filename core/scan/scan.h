#pragma once

#include "core/scan/scanmeter.h"
#include "core/scan/scanoptions.h"

namespace kc {

struct ScanContext;

// Fills a ledger from a live deployment: first every key's size, then the rest. run() belongs on a worker thread;
// the other calls are for any thread.
class Scan {
public:
    Scan(Endpoint endpoint, ScanOptions options);

    void run(JobControl& control);
    ScanProgress progress() const { return m_meter.get(); }
    const std::shared_ptr<Ledger>& ledger() const { return m_ledger; }

private:
    Status runPhases(ScanContext& context);

    Endpoint m_endpoint;
    ScanOptions m_options;
    std::shared_ptr<Ledger> m_ledger = std::make_shared<Ledger>(m_options.memoryBudget, m_options.thresholds);
    ScanMeter m_meter;
};

} // namespace kc
