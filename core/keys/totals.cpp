#include "core/keys/totals.h"

#include "core/base/topn.h"
#include "core/base/units.h"
#include "core/keys/spill.h"

#include <QObject>

namespace kc {

TtlBand ttlBand(int64_t ttlMs)
{
    if (ttlMs < 0)
        return ttlMs == NoExpiry ? TtlBand::None : TtlBand::Unknown;
    constexpr std::array<int64_t, 4> bounds{60'000, 3'600'000, 86'400'000, 604'800'000};
    return static_cast<TtlBand>(1 + std::ranges::count_if(bounds, [&](int64_t bound) { return ttlMs > bound; }));
}

QString Totals::summary() const
{
    const QString size =
        unsizedKeys > 0 || !isWhole ? QObject::tr("at least %1").arg(formatBytes(all.bytes)) : formatBytes(all.bytes);
    return QObject::tr("%1, %2: %3 severe, %4 big.")
        .arg(formatKeyCount(all.keys), size, formatCount(count(Severity::Severe)), formatCount(count(Severity::Big)));
}

Totals Totals::of(const KeyTable& keys, const Thresholds& thresholds, const std::stop_token& stop)
{
    Totals totals;
    TopN<std::tuple<Severity, int64_t, int64_t>, ListedKey> worst(WorstCount);
    std::vector<Tally> bySource(keys.sourceCount());
    const auto addPart = [&](const KeyTable& part) {
        for (KeyId id = 0; id < part.size(); ++id) {
            const KeyFacts key = part.facts(id);
            if (key.gone)
                continue;
            const Severity severity = thresholds.severity(key);
            totals.all.add(key);
            totals.byType[familyIndex(key.type)].add(key);
            totals.byTtl[static_cast<size_t>(ttlBand(key.ttlMs))].add(key);
            totals.bySeverity[static_cast<size_t>(severity)].add(key);
            totals.unsizedKeys += key.bytes < 0 ? 1 : 0;
            if (const size_t source = part.row(id).source; source < bySource.size())
                bySource[source].add(key);
            if (const std::tuple rank(severity, key.bytes, key.length); worst.wouldKeep(rank))
                worst.offer(rank, part.listed(id));
        }
        totals.foldedKeys += &part == &keys ? 0 : part.size();
        return Status();
    };
    totals.isWhole = forEachPart(keys, addPart, stop).has_value();
    totals.worst = worst.items();
    for (SourceId source = 0; source < bySource.size() && keys.isCluster(); ++source)
        totals.byNode[keys.nodes()[source]] += bySource[source];
    return totals;
}

} // namespace kc
