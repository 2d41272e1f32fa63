#pragma once

#include "tests/support/relay.h"

#include <map>

namespace kc::test {

// Has a writer get one write in ahead of each of Keycleave's transactions, as the hottest key over a real network
// would.
class Nudge {
public:
    void ask();
    // For the writer, between writes.
    void rest(Seconds most);

private:
    std::mutex m_mutex;
    std::condition_variable m_changed;
    int64_t m_asked = 0;
    int64_t m_taken = 0;
    int64_t m_served = 0;
};

// Holds back a chosen one of Keycleave's commands, so that a fault can strike exactly there.
class Tripwire : public Tap {
public:
    enum class On {
        AnyCommand,
        Write,
        Commit, // the EXEC of a transaction that writes, or a write outside one
    };
    using Sabotage = std::function<void(Words& command)>;

    explicit Tripwire(Sabotage sabotage);

    void arm(On kind, int64_t count);
    void disarm() { arm(On::AnyCommand, 0); }
    bool isTripped() const;
    void release(Verdict verdict);

    int64_t outOfMemoryReplies() const { return m_outOfMemoryReplies; }
    Nudge& nudge() { return m_nudge; }

    Verdict onCommand(int link, Words& command) override;
    void onReplies(std::string_view bytes) override;

private:
    Verdict judge(int link, const Words& command);

    Sabotage m_sabotage;
    Nudge m_nudge;
    std::atomic<int64_t> m_outOfMemoryReplies = 0;
    mutable std::mutex m_mutex;
    On m_kind = On::AnyCommand;
    int64_t m_countdown = 0;
    std::optional<int> m_trippedLink;
    std::map<int, Verdict> m_held;
    std::map<int, bool> m_transactionWrites; // for each link that is inside MULTI
};

} // namespace kc::test
