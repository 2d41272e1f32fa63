#include "core/keys/totals.h"

#include "core/base/topn.h"
#include "core/base/units.h"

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
        unsizedKeys > 0 ? QObject::tr("at least %1").arg(formatBytes(all.bytes)) : formatBytes(all.bytes);
    return QObject::tr("%1, %2: %3 severe, %4 big.")
        .arg(formatKeyCount(all.keys), size, formatCount(count(Severity::Severe)), formatCount(count(Severity::Big)));
}

Totals Totals::of(const KeyTable& keys, const Thresholds& thresholds)
{
    Totals totals;
    TopN<std::tuple<Severity, int64_t, int64_t>, KeyId> worst(WorstCount);
    for (KeyId id = 0; id < keys.size(); ++id) {
        const KeyFacts key = keys.facts(id);
        if (key.gone)
            continue;
        const Severity severity = thresholds.severity(key);
        totals.all.add(key);
        totals.byType[familyIndex(key.type)].add(key);
        totals.byTtl[static_cast<size_t>(ttlBand(key.ttlMs))].add(key);
        totals.bySeverity[static_cast<size_t>(severity)].add(key);
        totals.unsizedKeys += key.bytes < 0 ? 1 : 0;
        worst.offer({severity, key.bytes, key.length}, id);
    }
    for (const KeyId id : worst.items())
        totals.worst.push_back(keys.listed(id));
    return totals;
}

} // namespace kc
