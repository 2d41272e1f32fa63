#pragma once

#include "core/base/job.h"
#include "core/redis/endpoint.h"

#include <array>
#include <memory>

class QIODevice;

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

private:
    Transport(std::unique_ptr<QIODevice> device, QString address, const JobControl& control);
    bool isConnected() const;

    std::unique_ptr<QIODevice> m_device;
    QString m_address;
    const JobControl& m_control;
    std::array<char, 32768> m_buffer{}; // small, because hiredis moves its unread input again and again
};

} // namespace kc
