#pragma once

#include "tests/faults/writer.h"

namespace kc::test {

// Compares the servers with the model, while the writers wait. Each check throws a Violation.
class Audit {
public:
    // Adds keys that no job may touch.
    explicit Audit(World& world);

    // The sides that the marker has the application read or fall back on, and the parts too if they should be ready.
    MarkerState check(bool arePartsReady);
    // That a job which is over has left only what it should.
    void checkLeftovers(Phase phase);

private:
    void checkSide(const std::string& source, bool ofParts);
    void checkOthersKeys();

    World& m_world;
    Client m_client;
    std::vector<std::string> m_bystanders;
};

} // namespace kc::test
