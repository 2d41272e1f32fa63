#include "core/transfer/retry.h"

#include <QObject>

namespace kc {

Status attemptPatiently(Link& link, Guard& guard, Patience patience, const std::function<Status()>& attempt)
{
    constexpr Seconds FirstWait = 50ms;
    constexpr Seconds LongestWait = 1s;
    TimePoint troubleStart;
    for (bool isFirst = true;; isFirst = false) {
        const int64_t writes = link.writesDone();
        const bool hadBeenFull = link.isOutOfMemory();
        const TimePoint start = now();
        Status status = attempt();
        const bool wasFull =
            !status && isOutOfMemoryError(status.error()) && !hadBeenFull && patience.outlastsFullServer;
        if (status || !(status.error().isTransient() || wasFull))
            return status;
        // Failed attempts while a server is down are one error, and do not renew the patience.
        if (isFirst || link.writesDone() > writes + 1 || since(start) > 2 * patience.time) {
            troubleStart = now();
            guard.noteError(status.error());
        }
        if (since(troubleStart) >= patience.time)
            return fail(Error::Kind::Lost, status.error().message + QObject::tr(" Run the step again to resume it."));
        link.close();
        link.meter().set(&SplitProgress::waitReason, QObject::tr("Trying again. %1").arg(status.error().message));
        KC_TRY(link.control().sleepFor(std::clamp(since(troubleStart), FirstWait, LongestWait)));
        link.meter().set(&SplitProgress::waitReason, {});
    }
}

} // namespace kc
