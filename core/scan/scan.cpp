#include "core/scan/scan.h"

#include "core/base/units.h"
#include "core/scan/scanphase.h"
#include "core/topology/discovery.h"

#include <QObject>

namespace kc {

using Phase = ScanProgress::Phase;

Scan::Scan(Endpoint endpoint, ScanOptions options)
    : m_endpoint(std::move(endpoint))
    , m_options(std::move(options))
{
}

void Scan::run(JobControl& control)
{
    const TimePoint start = now();
    ScanContext context{m_options, *m_ledger, m_meter, control};
    const Status status = runPhases(context);
    if (m_ledger->access().keys().spill())
        m_meter.addNote(
            QObject::tr("The ledger reached its memory budget of %1, so it lists only the largest keys. The "
                        "rest are in every total, the treemap and exports.")
                .arg(formatBytes(m_options.memoryBudget)));
    m_meter.update([&](ScanProgress& progress) {
        if (!status)
            progress.error = status.error();
        if (context.deniedKeys > 0)
            progress.gaps << QObject::tr("The server refused to measure %1. Their sizes are unknown.")
                                 .arg(formatKeyCount(context.deniedKeys));
        progress.phase = Phase::Ended;
        progress.elapsed = since(start);
        progress.waitReason.clear();
    });
}

Status Scan::runPhases(ScanContext& context)
{
    KC_LET(deployment, discover(m_endpoint, context.control));
    m_meter.update([&](ScanProgress& progress) {
        progress.deployment = std::make_shared<Deployment>(deployment);
        progress.wholeServer = !m_endpoint.database && m_options.match.empty();
        progress.gaps = deployment.gaps;
    });
    SlotSet abandoned;
    KC_TRY(ScanPhase(context, m_endpoint, deployment, abandoned, Phase::Sizing).run());
    m_meter.update([](ScanProgress& progress) {
        if (progress.gaps.isEmpty())
            progress.coverage = 1;
    });
    if (m_options.plan != ScanPlan::SizesFirst)
        return {};
    return ScanPhase(context, m_endpoint, deployment, abandoned, Phase::Details).run();
}

} // namespace kc
