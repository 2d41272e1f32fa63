#pragma once

#include "core/base/bytes.h"
#include "core/redis/batch.h"
#include "core/redis/replyreader.h"
#include "core/redis/transport.h"

#include <map>

namespace kc {

// A blocking RESP2 connection, for use on one worker thread. After any failure to receive it is closed, since
// later replies could no longer be matched with their commands.
class Connection {
public:
    static constexpr int64_t DefaultReplyLimit = 64 * MiB;

    Connection(Endpoint endpoint, JobControl& control);

    // Connects and logs in. Opening again restores the database and every setting that enable() turned on.
    Status open();
    void close();
    bool isOpen() const { return m_transport != nullptr; }

    // On a read-only connection, a batch that may write is not sent, and receiving fails.
    void send(const Batch& batch);
    Result<Replies> receive(size_t count);

    // Sends and receives. Error replies are left for the caller.
    Result<Replies> exchange(const Batch& batch);

    // One command, whose error reply becomes an Error.
    Result<Replies> call(Command command);

    // The reply to a command that the server may not offer, or none if it does not. Outlives a proxy that hangs up.
    Result<std::optional<Replies>> attempt(Command command);

    // Sends in one round trip the commands that are about to be attempted, and keeps their replies until anything
    // else is sent.
    Status prefetch(std::initializer_list<Command> commands);
    // Attempts a command that changes this connection's behaviour, and says whether the server took it.
    Result<bool> enable(Command command);

    Status select(int database);

    // The stream itself, for MONITOR, whose lines must not be gathered whole.
    Result<std::string_view> readRaw(Seconds timeout);

    void setReplyLimit(int64_t bytes) { m_replyLimit = bytes; }
    const Endpoint& endpoint() const { return m_endpoint; }
    JobControl& control() const { return m_control; }
    int database() const { return m_database; }
    int64_t commandsAnswered() const { return m_answered; }
    Seconds roundTrip() const { return m_roundTrip; } // the shortest seen

private:
    Status logIn();
    Result<Replies> gather(size_t count);
    Error notRedis(const QString& evidence) const;

    Endpoint m_endpoint;
    JobControl& m_control;
    std::unique_ptr<Transport> m_transport;
    std::unique_ptr<ReplyReader> m_reader;
    Batch m_settings;
    std::map<std::string, Replies, std::less<>> m_prefetched; // by the command's wire form
    std::string m_refusedWrite;
    Seconds m_roundTrip = 1s;
    int m_database = 0;
    int64_t m_replyLimit = DefaultReplyLimit;
    int64_t m_answered = 0;
    bool m_greeted = false;
};

} // namespace kc
