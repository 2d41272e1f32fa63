#pragma once

#include "core/base/guarded.h"
#include "tests/faults/tripwire.h"
#include "tests/faults/writer.h"

#include <list>

namespace kc::test {

// The writers of a scenario, each on its own thread.
class Application {
public:
    Application(World& world, Nudge& nudge, Dice& dice, bool hasHotElement);

    void setStopped(bool isStopped);
    bool isStopped() const;
    // Throws the first thing that went wrong for a writer.
    void check() const;

    // Has one writer stall again and again, and counts the stalls during which the marker moved.
    void setStalling(bool isStalling) { m_isStalling = isStalling; }
    int64_t stallsAcrossMoves() const { return m_stallsAcrossMoves; }
    // Has one writer keep to the source. None of its writes comes after a call that turns this off.
    void setIgnoringMarker(bool isIgnoring);

private:
    void start(uint64_t seed, const std::function<void(Writer&)>& turn);

    World& m_world;
    std::atomic_bool m_isStalling = false;
    std::atomic<int64_t> m_stallsAcrossMoves = 0;
    Guarded<bool> m_isIgnoringMarker;
    Guarded<std::exception_ptr> m_failure;
    std::list<Job> m_writers;
};

} // namespace kc::test
