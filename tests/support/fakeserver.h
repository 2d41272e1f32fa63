#pragma once

#include "core/base/job.h"
#include "core/redis/endpoint.h"

#include <vector>

namespace kc::test {

// Answers as no real server here would. It serves one connection at a time.
class FakeServer {
public:
    // Gets a command with its name in capitals, and gives the raw bytes to send.
    using Answer = std::function<std::string(const std::vector<std::string>&)>;

    // `endless` is sent again and again after any answer other than PONG.
    explicit FakeServer(const Answer& answer, const std::string& endless = {});

    Endpoint endpoint() const { return {.host = "127.0.0.1", .port = m_port}; }

private:
    std::promise<uint16_t> m_listening;
    Job m_job;
    uint16_t m_port = m_listening.get_future().get();
};

} // namespace kc::test
