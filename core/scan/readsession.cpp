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

Result<std::unique_ptr<ReadSession>> ReadSession::open(const Node& node, const Shard& shard, Pace pace,
                                                       JobControl& control,
                                                       std::function<void(const QString&)> onReason)
{
    std::unique_ptr<ReadSession> session(new ReadSession(node.endpoint, pace, control, std::move(onReason)));
    Connection& connection = session->m_connection;
    const bool isInCluster = !node.id.empty();
    KC_TRY(connection.open());
    if (isInCluster && node.id != shard.primary.id) {
        KC_LET(mayRead, connection.enable({"READONLY"}));
        if (!mayRead)
            return fail(readOnlyRefused());
    }
    const std::string unusedKey =
        isInCluster && shard.owned.any() ? unusedKeyIn(slotsIn(shard.owned).back()) : std::string(UnusedKey);
    KC_LET(features, Features::prepareForReading(connection, unusedKey));
    KC_LET(server, ServerState::read(connection));
    if (server.isLoading) // some servers answer PING all the same
        return fail(loadingError());
    if (node.state && server.runId != node.state->runId)
        return fail(restartedError(node.endpoint.address()));
    session->m_features = features;
    session->m_server = server;
    session->m_pipeline = std::make_unique<Pipeline>(connection, session->m_pacer, features, server.runId);
    KC_TRY(session->select(node.endpoint.database.value_or(0)));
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

} // namespace kc
