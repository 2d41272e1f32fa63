#include "core/scan/readsession.h"

#include "core/redis/servererror.h"

#include <QObject>

namespace kc {

ReadSession::ReadSession(const Endpoint& endpoint, Pace pace, JobControl& control,
                         std::function<void(const QString&)> onReason)
    : m_connection(endpoint, control)
    , m_pacer(pace, Pacer::Work::Commands, std::move(onReason))
{
}

Result<std::unique_ptr<ReadSession>> ReadSession::open(const Endpoint& endpoint, Pace pace, JobControl& control,
                                                       std::function<void(const QString&)> onReason)
{
    std::unique_ptr<ReadSession> session(new ReadSession(endpoint, pace, control, std::move(onReason)));
    Connection& connection = session->m_connection;
    KC_TRY(connection.open());
    KC_LET(features, Features::prepareForReading(connection));
    KC_LET(server, ServerState::read(connection));
    if (server.isLoading) // some servers answer PING all the same
        return fail(loadingError());
    if (server.isSentinel)
        return fail(Error::Kind::Other,
                    QObject::tr("%1 is a Sentinel, which holds no keys. Connect to the server that it watches.")
                        .arg(endpoint.address()));
    session->m_features = features;
    session->m_server = server;
    session->m_pipeline = std::make_unique<Pipeline>(connection, session->m_pacer, features, server.runId);
    KC_TRY(session->select(endpoint.database.value_or(0)));
    return session;
}

Status ReadSession::select(int database)
{
    return m_pipeline->retrying([&] { return m_connection.select(database); });
}

Status ReadSession::refreshServerState()
{
    return m_pipeline->retrying([&]() -> Status {
        KC_LET(server, ServerState::read(m_connection));
        m_server = server;
        return {};
    });
}

Result<ServerState> describeServer(const Endpoint& endpoint, JobControl& control)
{
    KC_LET(session, ReadSession::open(endpoint, Pace::Auto, control));
    return session->server();
}

} // namespace kc
