#pragma once

#include "core/redis/connection.h"

#include <functional>

namespace kc {

// Runs MONITOR for a few milliseconds at a time.
//
// A monitor that stops reading (a closed laptop lid) grows the server's buffer until keys are evicted. So the server
// itself ends each burst: before MONITOR is sent, a second connection queues a timed wait and a CLIENT KILL.
class MonitorBursts {
public:
    // The guard waits on `unusedKey`. If a cluster moves that key's slot away, bursts fail with Error::Kind::Changed.
    MonitorBursts(Connection& guard, std::string unusedKey);

    // The run_id of the guard's server. Behind a balancer a monitor may reach another, where its id means someone else.
    void expectServer(std::string runId) { m_runId = std::move(runId); }

    // Tries the guard on a connection that is not monitoring. Until it has worked, bursts are ended only by us.
    Result<bool> tryGuard();

    // Fails if the server has no MONITOR at all. It does not start one.
    Status checkOffered();

    // Passes the stream to `onBytes`, and returns how long the monitor was attached.
    Result<Seconds> run(Seconds length, const std::function<void(std::string_view)>& onBytes);

    // The guard's calls of XREAD since this was last asked.
    int64_t takeGuardCalls() { return std::exchange(m_guardCalls, 0); }

private:
    Result<bool> arm(Connection& monitor, Seconds length);
    Result<bool> awaitGuard();

    Connection& m_guard;
    std::string m_unusedKey;
    std::string m_runId;
    bool m_guarded = false;
    int64_t m_guardCalls = 0;
};

} // namespace kc
