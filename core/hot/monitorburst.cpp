#include "core/hot/monitorburst.h"

#include "core/redis/info.h"
#include "core/redis/servererror.h"

#include <QObject>

#include <cmath>

namespace kc {
namespace {

// An idle server notices a timeout only ten times a second.
constexpr auto GuardSlack = 150ms;

Error refusal(std::string_view firstBytes)
{
    ReplyReader reader;
    reader.feed(firstBytes);
    reader.feed("\r\n");
    const auto replies = reader.take(1);
    return explainServerError(replies && *replies ? (*replies)->front() : Reply(), "MONITOR");
}

} // namespace

MonitorBursts::MonitorBursts(Connection& guard, std::string unusedKey)
    : m_guard(guard)
    , m_unusedKey(std::move(unusedKey))
{
}

Result<bool> MonitorBursts::arm(Connection& monitor, Seconds length)
{
    if (!m_runId.empty()) {
        KC_TRY(monitor.prefetch({{"INFO", "server"}, {"CLIENT", "ID"}}));
        KC_LET(info, Info::read(monitor, {"server"}));
        if (info.text("run_id") != m_runId)
            return fail(Error::Kind::Unavailable, restartedError(monitor.endpoint().address()).message);
    }
    KC_LET(replies, monitor.attempt({"CLIENT", "ID"}));
    const std::optional<int64_t> id = replies ? replies->front().integer() : std::nullopt;
    if (!id)
        return false;
    const std::string milliseconds = std::to_string(std::max(1L, std::lround(length / 1ms))); // 0 would mean forever
    m_guard.send(Batch({"XREAD", "BLOCK", milliseconds, "STREAMS", m_unusedKey, "$"})
                     .add({"CLIENT", "KILL", "ID", std::to_string(*id)}));
    ++m_guardCalls;
    return true;
}

Result<bool> MonitorBursts::awaitGuard()
{
    KC_LET(replies, m_guard.receive(2));
    for (const Reply reply : replies) {
        if (isTemporaryError(reply) || reply.isRedirect())
            return fail(explainServerError(reply, "XREAD"));
        if (reply.errorCode() == "UNBLOCKED")
            return fail(Error::Kind::Unavailable, QObject::tr("The server has changed its role."));
    }
    return !replies[0].isError() && !replies[1].isError();
}

Result<bool> MonitorBursts::tryGuard()
{
    Connection victim(m_guard.endpoint(), m_guard.control());
    KC_TRY(victim.open());
    KC_LET(armed, arm(victim, 1ms));
    if (!armed)
        return false;
    KC_LET(worked, awaitGuard());
    m_guarded = worked;
    return worked;
}

Status MonitorBursts::checkOffered()
{
    Connection connection(m_guard.endpoint(), m_guard.control());
    KC_TRY(connection.open());
    const Result<Replies> replies = connection.exchange(Batch({"MONITOR", "one argument too many"}));
    KC_TRY(connection.control().checkStop());
    if (replies && replies->front().text().contains("wrong number"))
        return {};
    return fail(Error::Kind::Denied,
                QObject::tr("The server does not offer MONITOR: it is renamed, or a proxy hides it. Watch the servers "
                            "behind the proxy instead."));
}

Result<Seconds> MonitorBursts::run(Seconds length, const std::function<void(std::string_view)>& onBytes)
{
    const auto guardLost = [] {
        return fail(Error::Kind::Denied,
                    QObject::tr("The server no longer lets this user run CLIENT ID, CLIENT KILL or XREAD, which end "
                                "each burst. Allow them and watch again."));
    };
    Connection monitor(m_guard.endpoint(), m_guard.control());
    KC_TRY(monitor.open());
    if (m_guarded) {
        KC_LET(armed, arm(monitor, length));
        if (!armed)
            return guardLost();
    }
    monitor.send(Batch({"MONITOR"}));

    Result<std::string_view> bytes = monitor.readRaw(5s);
    if (bytes && bytes->starts_with('-'))
        return fail(refusal(*bytes));
    const TimePoint start = now();
    const TimePoint deadline = start + length + (m_guarded ? GuardSlack : 0ms);
    for (; bytes && now() < deadline; bytes = monitor.readRaw(deadline - now()))
        onBytes(*bytes);
    const Seconds attached = since(start);
    monitor.close();

    if (m_guarded) {
        KC_LET(worked, awaitGuard());
        if (!worked)
            return guardLost();
    }
    KC_TRY(m_guard.control().checkStop());
    return attached;
}

} // namespace kc
