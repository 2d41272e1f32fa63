#pragma once

#include "tests/faults/shape.h"

namespace kc::test {

// What the writers, the faults and the audit share. Whoever holds the mutex has the model and the servers in step, so
// writers take turns with one another, as the server would have them do, but never with Keycleave.
struct World {
    Stage& stage;
    const Shape& shape;
    const Seconds deadline; // the writers' own
    std::vector<std::string> sources;

    std::mutex mutex;
    Model model;
    bool areWritersStopped = true;
    std::string stray; // written to the first source after the application had left it; the model lacks it
    int64_t acknowledged = 0;
    // The machine held a write up for longer than the protocol allows, so a loss would prove nothing.
    bool wasTooSlow = false;

    const SplitPlan& plan() const { return shape.layout().plan(); }
};

} // namespace kc::test
