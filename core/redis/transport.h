#pragma once

#include "core/base/job.h"
#include "core/redis/endpoint.h"

#include <array>
#include <memory>

class QTcpSocket;

namespace kc {

// A blocking byte stream to a server, for a worker thread. Every wait ends soon after the job is stopped.
class Transport {
public:
    static Result<std::unique_ptr<Transport>> open(const Endpoint& endpoint, const JobControl& control);
    ~Transport();
    Q_DISABLE_COPY_MOVE(Transport)

    void write(std::string_view bytes);
    // Some bytes, valid until the next call; none if the timeout passes first.
    Result<std::string_view> read(Seconds timeout);
    // For a stream that was closed before the server had said anything.
    Error explainHangUp(const Endpoint& endpoint) const;

private:
    Transport(std::unique_ptr<QTcpSocket> socket, QString address, const JobControl& control);

    std::unique_ptr<QTcpSocket> m_socket;
    QString m_address;
    const JobControl& m_control;
    std::array<char, 32768> m_buffer{}; // small, because hiredis moves its unread input again and again
};

} // namespace kc
