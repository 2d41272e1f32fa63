#pragma once

#include "core/journal/jobrecord.h"
#include "tests/faults/world.h"

namespace kc::test {

MarkerState readMarker(Client& client, const SplitPlan& plan);

// Waits out an expiry that is too close to tell which side of it a command would fall. The caller holds the mutex.
void settleExpiries(World& world);

// One instance of the application, for one thread. It follows the marker through a cache of its own.
class Writer {
public:
    Writer(World& world, uint64_t seed);

    void fill();
    // Sets, increments, deletes or reads something, or changes a TTL.
    void actAtRandom();
    void actOnHotElement();
    // Sleeps between reading the marker and acting on it. Says whether the marker moved meanwhile.
    bool actAfterStalling();
    // Says whether the server took it.
    bool expireAt(int64_t timeMs);

    // These write the source, whatever the marker says and though the application is stopped.
    void addIgnoringMarker();
    void addStray();

private:
    bool act(const std::function<void()>& operation, Seconds stall = 0s);
    void perform(const Change& change, const std::string& source, MarkerState marker, bool mayLoseReply = false);
    std::vector<Words> commandsFor(const Change& change, const std::string& source, MarkerState marker);
    void checkRead(const std::string& source, const std::string& element);
    void setExpiry(const std::string& source, int64_t timeMs);
    void removeKey(const std::string& source);
    std::vector<std::string> keysInUse(const std::string& source);

    World& m_world;
    Dice m_dice;
    Client m_client;
    MarkerState m_marker = MarkerState::None;
    TimePoint m_askedAt;
};

} // namespace kc::test
