#include "core/redis/connection.h"

#include "core/base/units.h"
#include "core/redis/servererror.h"

#include <QObject>

namespace kc {
namespace {

// A server in trouble can stall for seconds and still be worth waiting for.
constexpr auto SilenceTimeout = 10s;

} // namespace

Connection::Connection(Endpoint endpoint, JobControl& control)
    : m_endpoint(std::move(endpoint))
    , m_control(control)
{
}

Status Connection::open()
{
    close();
    KC_LET(transport, Transport::open(m_endpoint, m_control));
    m_transport = std::move(transport);
    m_reader = std::make_unique<ReplyReader>();
    Status loggedIn = logIn();
    if (!loggedIn)
        close();
    return loggedIn;
}

void Connection::close()
{
    m_transport.reset();
    m_reader.reset();
    m_prefetched.clear();
    m_refusedWrite.clear();
    m_greeted = false;
}

Status Connection::logIn()
{
    if (!m_endpoint.user.empty())
        KC_TRY(call({"AUTH", m_endpoint.user, m_endpoint.password}));
    else if (!m_endpoint.password.empty())
        KC_TRY(call({"AUTH", m_endpoint.password}).transform_error([](Error error) {
            if (error.kind == Error::Kind::Credentials)
                error.message += QObject::tr(" In a URL, a user name needs a colon after it: user:@host.");
            return error;
        }));

    KC_LET(pong, exchange(Batch({"PING"})));
    const Reply answer = pong.front();
    // An ACL or a renamed PING still proves that this is a server that we can talk to.
    if (Error error = explainServerError(answer, "PING"); answer.isError()) {
        if (error.kind != Error::Kind::Denied || answer.errorCode() == "DENIED")
            return fail(std::move(error));
    } else if (answer.text() != "PONG") {
        return fail(notRedis(QObject::tr("it did not answer PING with PONG")));
    }
    m_greeted = true;

    if (m_settings.count() > 0)
        KC_TRY(exchange(m_settings));
    return select(std::exchange(m_database, 0));
}

Error Connection::notRedis(const QString& evidence) const
{
    return {
        Error::Kind::Protocol,
        QObject::tr("%1 does not speak the Redis protocol (%2). Check the port.").arg(m_endpoint.address(), evidence)};
}

void Connection::send(const Batch& batch)
{
    m_prefetched.clear();
    if (m_endpoint.readOnly && m_refusedWrite.empty())
        m_refusedWrite = batch.firstWrite();
    if (m_transport && m_refusedWrite.empty())
        m_transport->write(batch.wire());
}

Result<Replies> Connection::receive(size_t count)
{
    Result<Replies> replies = gather(count);
    if (replies)
        m_answered += static_cast<int64_t>(count);
    else
        close();
    return replies;
}

Result<Replies> Connection::gather(size_t count)
{
    if (!m_refusedWrite.empty())
        return fail(
            Error::Kind::Denied,
            QObject::tr("This connection is read-only, so %1 was not sent. Allow writing in its settings first.")
                .arg(fromUtf8(m_refusedWrite)));
    const Seconds timeout = m_greeted ? SilenceTimeout : m_endpoint.connectTimeout;
    const TimePoint start = now();
    for (int64_t received = 0; received <= m_replyLimit;) {
        if (m_reader) {
            auto replies = m_reader->take(count);
            if (!replies)
                return fail(notRedis(replies.error().message));
            if (*replies)
                return std::move(**replies);
        }
        Result<std::string_view> bytes = readRaw(timeout);
        if (!bytes && bytes.error().kind == Error::Kind::Disconnected && m_transport && !m_greeted)
            return fail(m_transport->explainHangUp(m_endpoint));
        KC_TRY(bytes);
        if (bytes->empty() || (!m_greeted && since(start) > timeout))
            return fail(Error::Kind::Disconnected,
                        (m_greeted ? QObject::tr("%1 did not answer within %2. Check the server and the network.")
                                   : QObject::tr("%1 did not answer within %2. It may be blocked by a slow command, or "
                                                 "not be Redis. Check the port, then try again."))
                            .arg(m_endpoint.address(), formatDuration(timeout)));
        received += static_cast<int64_t>(bytes->size());
        m_reader->feed(*bytes);
    }
    return fail(Error::Kind::Protocol,
                QObject::tr("%1 sent a reply of more than %2, which Keycleave does not read.")
                    .arg(m_endpoint.address(), formatBytes(m_replyLimit)));
}

Result<std::string_view> Connection::readRaw(Seconds timeout)
{
    if (!m_transport)
        return fail(Error::Kind::Disconnected, QObject::tr("Not connected to %1.").arg(m_endpoint.address()));
    return m_transport->read(timeout);
}

Result<Replies> Connection::exchange(const Batch& batch)
{
    const TimePoint start = now();
    send(batch);
    Result<Replies> replies = receive(batch.count());
    if (replies)
        m_roundTrip = std::min(m_roundTrip, since(start));
    return replies;
}

Result<Replies> Connection::call(Command command)
{
    KC_LET(replies, exchange(Batch(command)));
    if (replies.front().isError())
        return fail(explainServerError(replies.front(), *command.begin()));
    return std::move(replies);
}

Result<std::optional<Replies>> Connection::attempt(Command command)
{
    // Asked twice, so that a connection that happened to drop is not taken for a refusal.
    for (int tries = 0; tries < 2; ++tries) {
        const TimePoint start = now();
        const Batch batch(command);
        auto prefetched = m_prefetched.extract(std::string(batch.wire()));
        Result<Replies> replies = prefetched ? std::move(prefetched.mapped()) : exchange(batch);
        if (replies) {
            if (isTemporaryError(replies->front()))
                return fail(explainServerError(replies->front(), *command.begin()));
            if (isCommandRefused(replies->front()))
                return std::nullopt;
            return std::move(*replies);
        }
        if (replies.error().kind != Error::Kind::Disconnected || since(start) >= SilenceTimeout)
            return fail(std::move(replies.error()));
        KC_TRY(open());
    }
    return std::nullopt;
}

Status Connection::prefetch(std::initializer_list<Command> commands)
{
    Batch all;
    for (const Command command : commands)
        all.add(command);
    const TimePoint start = now();
    send(all);
    for (const Command command : commands) {
        Result<Replies> reply = receive(1);
        if (!reply && reply.error().kind == Error::Kind::Disconnected && since(start) < SilenceTimeout)
            return open(); // a proxy hung up on one of them
        KC_TRY(reply);
        m_prefetched.emplace(Batch(command).wire(), std::move(*reply));
    }
    return {};
}

Result<bool> Connection::enable(Command command)
{
    KC_LET(replies, attempt(command));
    const bool taken = replies && !replies->front().isError();
    if (taken)
        m_settings.add(command);
    return taken;
}

Status Connection::select(int database)
{
    if (database == m_database)
        return {};
    KC_LET(replies, attempt({"SELECT", std::to_string(database)}));
    if (!replies || replies->front().isError())
        return fail(Error::Kind::Denied,
                    QObject::tr("The server refused to select database %1. Check that it exists and that this user "
                                "may run SELECT.")
                        .arg(database));
    m_database = database;
    return {};
}

} // namespace kc
