#include "core/triage/heatreading.h"

#include <QObject>

#include <array>

namespace kc {

std::string_view sourceName(HeatSource source)
{
    constexpr std::array<std::string_view, 3> names{"hotkeys", "lfu", "slots"};
    return names[std::to_underlying(source)];
}

QString sourceTitle(HeatSource source)
{
    const std::array titles{QObject::tr("CPU time and bytes (HOTKEYS)"), QObject::tr("LFU counters (OBJECT FREQ)"),
                            QObject::tr("Load by slot (SLOT-STATS)")};
    return titles[std::to_underlying(source)];
}

QString explainSource(HeatSource source)
{
    const std::array texts{
        QObject::tr(
            "HOTKEYS measures the CPU time and network bytes of each key, not its calls, and merges databases."),
        QObject::tr("An LFU counter runs from 0 to 255 and fades over minutes. It is a rank, not a rate."),
        QObject::tr("Slot statistics measure all the keys of a slot together, and do not count calls.")};
    return texts[std::to_underlying(source)];
}

} // namespace kc
