#pragma once

#include "tests/faults/application.h"
#include "tests/faults/keycleave.h"

namespace kc::test {

enum class Fault {
    Kill,
    Interrupt,
    CutBeforeCommit,
    CutAfterCommit,
    OutOfMemory,
    Expiry,
    Migration,
    Failover,
    LossyFailover, // the new primary lacks the last writes, Keycleave's and the application's
    SecondHere,    // from the same data directory
    SecondElsewhere,
    Takeover, // from elsewhere, of a Keycleave that is frozen and then wakes
    Stall,
    IgnoredMarker,
};

QString faultName(Fault fault);

// One run of a step, during which at most one fault strikes. By the end, the servers are well again.
class Attempt {
public:
    struct Setting {
        World& world;
        Tripwire& tripwire;
        Application& application;
        Writer& writer; // for this thread
        Dice& dice;
        Desk& desk; // changes when a colleague has finished the step
    };

    struct Outcome {
        Keycleave::Ending ending;
        bool wasHit = false; // a fault misses if the step is over before its moment comes
    };

    // `arguments` start with the step and the job.
    Attempt(const Setting& setting, Step step, QStringList arguments);

    Outcome run(std::optional<Fault> fault);

private:
    bool strike(Fault fault);
    void start();
    bool reach(Tripwire::On kind, int64_t count);
    bool reachAnywhere();
    bool reachCommit(int64_t earliest = 1);
    void proceed() { m_tripwire.release(Tap::Verdict::Pass); }
    std::string anyKey();

    bool signal(int number);
    bool cut(Tap::Verdict verdict);
    bool fillMemory();
    bool expire();
    bool migrate();
    bool failOver();
    bool failOverLosingWrites();
    bool runSecond(bool isElsewhere);
    bool takeOver();
    bool stray();
    bool stall();
    Desk colleagueDesk();

    World& m_world;
    Tripwire& m_tripwire;
    Application& m_application;
    Writer& m_writer;
    Dice& m_dice;
    Desk& m_desk;
    Step m_step;
    QStringList m_arguments;
    std::optional<Keycleave> m_run;
    std::optional<Keycleave::Ending> m_ending;
};

} // namespace kc::test
