#pragma once

#include "core/base/job.h"
#include "core/redis/endpoint.h"

namespace kc::test {

// A network link on loopback: it passes connections on to another port, slowly if asked, and can fail.
class Relay {
public:
    explicit Relay(uint16_t target, Seconds roundTrip = 0s);

    Endpoint endpoint() const { return {.host = "127.0.0.1", .port = m_port}; }
    void setSilent(bool silent) { m_silent = silent; } // holds back all data, as a dead route would
    void dropConnections() { m_mustDrop = true; }

private:
    void run(uint16_t target, Seconds roundTrip, JobControl& control);

    std::atomic_bool m_silent = false;
    std::atomic_bool m_mustDrop = false;
    std::promise<uint16_t> m_listening;
    std::future<uint16_t> m_listened = m_listening.get_future();
    Job m_job;
    uint16_t m_port = m_listened.get();
};

} // namespace kc::test
