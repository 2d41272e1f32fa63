#include "core/redis/backoff.h"

#include <QObject>

namespace kc {
namespace {

constexpr auto FirstWait = 50ms;
constexpr auto LongestWait = 1s;

} // namespace

Status BackOff::reopen(Connection& connection, Pacer& pacer, Error cause)
{
    const TimePoint start = m_troubleSince.value_or(now());
    m_troubleSince = start;
    while (since(start) < connection.endpoint().patience) {
        pacer.setObstacle(QObject::tr("Trying again. %1").arg(cause.message));
        KC_TRY(connection.control().sleepFor(std::clamp<Seconds>(since(start), FirstWait, LongestWait)));
        Status opened = connection.open();
        if (opened || !opened.error().isTransient())
            return opened;
        if (opened.error().kind == Error::Kind::Unavailable)
            cause = opened.error();
    }
    connection.close();
    return fail(Error::Kind::Lost, cause.message);
}

void BackOff::recovered(Pacer& pacer)
{
    if (std::exchange(m_troubleSince, std::nullopt))
        pacer.setObstacle({});
}

} // namespace kc
