#include "core/keys/thresholds.h"

#include "core/base/units.h"

#include <QObject>

namespace kc {

std::string_view severityName(Severity severity)
{
    constexpr std::array<std::string_view, 3> names{"", "big", "severe"};
    return names[static_cast<size_t>(severity)];
}

bool Thresholds::isHot(double callsPerSecond, double nodeCallsPerSecond) const
{
    return callsPerSecond * 60 > static_cast<double>(hotCallsPerMinute)
        || (callsPerSecond * 100 > nodeCallsPerSecond * static_cast<double>(hotSharePercent)
            && callsPerSecond >= static_cast<double>(hotShareFloor));
}

QString Thresholds::reason(const KeyFacts& key) const
{
    const Severity worst = severity(key);
    if (worst == Severity::None)
        return {};
    const auto broken = [&](const Limit& limit) { return worst == Severity::Severe ? limit.severe : limit.big; };
    if (bytes.judge(key.bytes) == worst)
        return QObject::tr("over %1").arg(formatBytes(broken(bytes)));
    if (key.type == KeyType::String)
        return QObject::tr("a string over %1").arg(formatBytes(StrictStringBytes));
    return (key.type == KeyType::Hash ? QObject::tr("over %1 fields") : QObject::tr("over %1 elements"))
        .arg(formatCount(broken(lengthLimit(key.type))));
}

} // namespace kc
