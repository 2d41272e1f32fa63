#include "core/keys/priority.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"

#include <QObject>

namespace kc {
namespace {

// Any command reaches the slow log once or twice, when the machine stalls.
constexpr int64_t RepeatedSlowHits = 3;
constexpr int64_t ManyClients = 10;

struct Reason {
    QString brief;
    QString full;
};

void addReasons(std::vector<Reason>& reasons, const KeyActivity& activity, const Thresholds& thresholds, bool isBig)
{
    if (const double calls = activity.calls.value_or(0); !activity.calls && activity.isHotByServer)
        reasons.push_back({QObject::tr("hot"), QObject::tr("hot (by the server's own counters)")});
    else if (activity.isHot(thresholds))
        reasons.push_back({QObject::tr("hot"), QObject::tr("hot (%1 calls a second)").arg(formatRate(calls))});
    else if (calls > 0 && !(isBig && activity.wholeReads > 0)) // which says as much
        reasons.push_back({QObject::tr("in use"), QObject::tr("in use (%1 calls a second)").arg(formatRate(calls))});
    if (activity.recentSlowHits() > 0) {
        const QString time = QString::number(static_cast<double>(activity.slowestMicros) / 1000, 'f', 1);
        reasons.push_back(
            {QObject::tr("slow"),
             QObject::tr("slow (%1 in the slow log, up to %2 ms)").arg(formatCount(activity.slowHits), time)});
    }
    if (isBig && activity.wholeReads > 0)
        reasons.push_back({QObject::tr("read whole"),
                           QObject::tr("read whole (%1 times a second)").arg(formatRate(activity.wholeReads))});
    if (activity.clients >= ManyClients)
        reasons.push_back({QObject::tr("many clients"), QObject::tr("%1 clients").arg(formatCount(activity.clients))});
}

QString joinReasons(const KeyFacts& key, const KeyActivity* activity, const Thresholds& thresholds,
                    QString Reason::* form)
{
    if (priorityOf(key, activity, thresholds) == Priority::None)
        return {};
    std::vector<Reason> reasons;
    const Severity severity = thresholds.severity(key);
    if (severity != Severity::None)
        reasons.push_back(
            {severityLabel(severity), QStringLiteral("%1 (%2)").arg(severityLabel(severity), thresholds.reason(key))});
    if (activity)
        addReasons(reasons, *activity, thresholds, severity != Severity::None);
    QStringList parts;
    for (const Reason& reason : reasons)
        parts << reason.*form;
    return parts.join(", ");
}

} // namespace

std::string_view priorityName(Priority priority)
{
    constexpr std::array<std::string_view, 5> names{"P0", "P1", "P2", "P3", ""};
    return names[static_cast<size_t>(priority)];
}

Priority priorityOf(const KeyFacts& key, const KeyActivity* activity, const Thresholds& thresholds)
{
    using enum Priority;
    const Severity severity = thresholds.severity(key);
    const Priority bySize = std::array{None, P3, P1}[static_cast<size_t>(severity)];
    if (!activity)
        return bySize;
    const bool isHot = activity->isHot(thresholds);
    if (severity == Severity::None) {
        if (isHot || activity->recentSlowHits() >= RepeatedSlowHits)
            return P1;
        return activity->recentSlowHits() > 0 ? P2 : None;
    }
    if (isHot || activity->recentSlowHits() > 0)
        return P0;
    if (activity->wholeReads > 0 || activity->clients >= ManyClients)
        return P1;
    return std::min(bySize, activity->calls.value_or(0) > 0 ? P2 : P3);
}

QString briefReason(const KeyFacts& key, const KeyActivity* activity, const Thresholds& thresholds)
{
    return joinReasons(key, activity, thresholds, &Reason::brief);
}

QString fullReason(const KeyFacts& key, const KeyActivity* activity, const Thresholds& thresholds)
{
    return joinReasons(key, activity, thresholds, &Reason::full);
}

} // namespace kc
