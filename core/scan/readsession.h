#pragma once

#include "core/redis/serverstate.h"
#include "core/scan/keyprober.h"

namespace kc {

// A connection that only reads, with what is known of its server and the pacer that guards it.
class ReadSession {
public:
    static Result<std::unique_ptr<ReadSession>> open(const Endpoint& endpoint, Pace pace, JobControl& control,
                                                     std::function<void(const QString&)> onReason = {});

    Pipeline& pipeline() { return *m_pipeline; }
    Connection& connection() { return m_connection; }
    const Features& features() const { return m_features; }
    const ServerState& server() const { return m_server; }
    MemoryModel model() const { return MemoryModel(m_server.isValkey); }

    Status select(int database);
    Status refreshServerState();

private:
    ReadSession(const Endpoint& endpoint, Pace pace, JobControl& control, std::function<void(const QString&)> onReason);

    Connection m_connection;
    Pacer m_pacer;
    Features m_features;
    ServerState m_server;
    std::unique_ptr<Pipeline> m_pipeline;
};

// Connects, logs in and reads INFO, and nothing more.
Result<ServerState> describeServer(const Endpoint& endpoint, JobControl& control);

} // namespace kc
