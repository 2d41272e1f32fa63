#include "core/transfer/progress.h"

#include "core/base/units.h"

#include <QObject>

#include <cmath>

namespace kc {

double SplitProgress::perSecond() const
{
    const Seconds elapsed = since(passStart);
    return elapsed < 100ms ? 0 : static_cast<double>(done) / elapsed.count();
}

std::optional<Seconds> SplitProgress::timeLeft() const
{
    const double rate = perSecond();
    if (total <= done || rate <= 0)
        return std::nullopt;
    return Seconds(std::ceil(static_cast<double>(total - done) / rate));
}

QString SplitProgress::text() const
{
    if (done == 0 && total == 0)
        return activity;
    const auto amount = [&](int64_t count) { return inBytes ? formatBytes(count) : formatCount(count); };
    QStringList parts{total > 0 ? QObject::tr("%1 of %2").arg(amount(std::min(done, total)), amount(total))
                                : amount(done)};
    if (const double rate = perSecond(); rate >= 1)
        parts << QObject::tr("%1 a second").arg(amount(std::llround(rate)));
    if (const auto left = timeLeft())
        parts << QObject::tr("%1 left").arg(formatDuration(*left));
    return activity + ": " + parts.join(", ");
}

} // namespace kc
