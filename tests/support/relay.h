#pragma once

#include "core/base/job.h"
#include "core/redis/endpoint.h"

namespace kc::test {

using Words = std::vector<std::string>;

// Sees each command that passes a relay, on the relay's thread, and decides its fate.
class Tap {
public:
    enum class Verdict {
        Pass,
        Hold,      // with all that follows it on its link; the relay asks again shortly
        CutBefore, // the server never gets it
        CutAfter,  // the server runs it, and the client never hears
    };

    virtual ~Tap() = default;
    // It may alter the command. No two links have the same number, even in different relays.
    virtual Verdict onCommand(int link, Words& command) = 0;
    virtual void onReplies(std::string_view bytes) = 0;
};

// A network link on loopback: it passes connections on to another port, slowly if asked, and can fail.
class Relay {
public:
    explicit Relay(uint16_t target, Seconds roundTrip = 0s, Tap* tap = nullptr);

    Endpoint endpoint() const { return {.host = "127.0.0.1", .port = m_port}; }
    void setSilent(bool silent) { m_silent = silent; } // holds back all data, as a dead route would
    void dropConnections() { m_mustDrop = true; }
    void retarget(uint16_t target) { m_target = target; } // for new connections

private:
    void run(Seconds roundTrip, Tap* tap, JobControl& control);

    std::atomic<uint16_t> m_target;
    std::atomic_bool m_silent = false;
    std::atomic_bool m_mustDrop = false;
    std::promise<uint16_t> m_listening;
    std::future<uint16_t> m_listened = m_listening.get_future();
    Job m_job;
    uint16_t m_port = m_listened.get();
};

} // namespace kc::test
