#include "tests/faults/attempt.h"

#include <csignal>

namespace kc::test {

using On = Tripwire::On;
using Verdict = Tap::Verdict;

QString faultName(Fault fault)
{
    constexpr std::array Names{"killed",
                               "interrupted",
                               "cut before a commit",
                               "cut after a commit",
                               "out of memory",
                               "source expired",
                               "slot migrated",
                               "failover",
                               "failover that drops writes",
                               "second Keycleave here",
                               "second Keycleave elsewhere",
                               "frozen and taken over",
                               "writer stalled",
                               "writer ignored the marker"};
    return Names.at(static_cast<size_t>(fault));
}

Attempt::Attempt(const Setting& setting, Step step, QStringList arguments)
    : m_world(setting.world)
    , m_tripwire(setting.tripwire)
    , m_application(setting.application)
    , m_writer(setting.writer)
    , m_dice(setting.dice)
    , m_desk(setting.desk)
    , m_step(step)
    , m_arguments(std::move(arguments))
{
}

Attempt::Outcome Attempt::run(std::optional<Fault> fault)
{
    const bool wasHit = fault && strike(*fault);
    start();
    m_tripwire.disarm();
    proceed();
    return {m_ending ? *m_ending : m_run->finish(), wasHit};
}

bool Attempt::strike(Fault fault)
{
    switch (fault) {
    case Fault::Kill:
        return signal(SIGKILL);
    case Fault::Interrupt:
        return signal(SIGINT);
    case Fault::CutBeforeCommit:
        return cut(Verdict::CutBefore);
    case Fault::CutAfterCommit:
        return cut(Verdict::CutAfter);
    case Fault::OutOfMemory:
        return fillMemory();
    case Fault::Expiry:
        return expire();
    case Fault::Migration:
        return migrate();
    case Fault::Failover:
        return failOver();
    case Fault::LossyFailover:
        return failOverLosingWrites();
    case Fault::SecondHere:
    case Fault::SecondElsewhere:
        return runSecond(fault == Fault::SecondElsewhere);
    case Fault::Takeover:
        return takeOver();
    case Fault::Stall:
        return stall();
    case Fault::IgnoredMarker:
        return stray();
    }
    return false;
}

void Attempt::start()
{
    if (!m_run)
        m_run.emplace(m_desk, m_arguments);
}

// Lets the step run until the tripwire holds one of its commands. False if it ends first.
bool Attempt::reach(On kind, int64_t count)
{
    m_tripwire.arm(kind, count);
    proceed();
    start();
    for (const TimePoint since = now(); !m_tripwire.isTripped() && now() < since + 90s && m_run->runsFor(3ms);) {}
    return m_tripwire.isTripped();
}

// Steps send from a few dozen commands to thousands, so early and late points must both be likely.
bool Attempt::reachAnywhere()
{
    if (m_step != Step::Verify && m_dice.chance(60))
        return reachCommit();
    return reach(On::AnyCommand, 1 + m_dice.below(m_dice.pick(std::array{40, 90, 300})));
}

bool Attempt::reachCommit(int64_t earliest)
{
    const bool isShort = m_step == Step::Switch || m_step == Step::Purge;
    return reach(On::Commit, earliest + m_dice.below((isShort ? 4 : m_dice.pick(std::array{4, 8, 14})) + 1 - earliest));
}

std::string Attempt::anyKey()
{
    const std::vector<std::string> keys = m_world.stage.allKeys();
    return m_dice.chance(40) ? markerKey(m_world.plan()) : m_dice.pick(keys);
}

bool Attempt::signal(int number)
{
    if (!reachAnywhere())
        return false;
    if (m_dice.chance(40)) {
        // Between commands too: while it waits, or writes its journal.
        proceed();
        m_run->runsFor(m_dice.within(0s, m_dice.chance(50) ? 20ms : m_world.deadline));
    }
    m_run->signal(number);
    m_tripwire.release(number == SIGKILL && m_dice.chance(50) ? Verdict::CutBefore : Verdict::Pass);
    if (m_run->runsFor(15s))
        throw Violation("it did not stop when told to");
    m_ending = m_run->finish();
    return m_ending->status == -1 || m_ending->messages.contains("Stopped."); // rather than having ended by itself
}

bool Attempt::cut(Verdict verdict)
{
    if (!reachCommit())
        return false;
    m_tripwire.release(verdict);
    return true;
}

bool Attempt::fillMemory()
{
    if (!reach(On::Write, 1 + m_dice.below(m_dice.pick(std::array{3, 6, 20}))))
        return false;
    const int64_t refusals = m_tripwire.outOfMemoryReplies();
    const auto setFull = [this](bool isFull) {
        const std::scoped_lock lock(m_world.mutex);
        m_world.stage.setFull(isFull);
    };
    setFull(true);
    proceed();
    m_run->runsFor(m_dice.within(100ms, 600ms));
    setFull(false);
    return m_tripwire.outOfMemoryReplies() > refusals;
}

bool Attempt::expire()
{
    if (!reachAnywhere())
        return false;
    const Seconds left = m_dice.within(5ms, 60ms);
    if (!m_writer.expireAt(unixMs() + std::llround(left / 1ms)))
        return false;
    // Either the held command meets a key that is gone, or Keycleave runs on into the expiry.
    if (m_dice.chance(50))
        proceed();
    return m_run->runsFor(left + 5ms);
}

bool Attempt::migrate()
{
    if (!reachAnywhere())
        return false;
    {
        const std::scoped_lock lock(m_world.mutex);
        settleExpiries(m_world);
        m_world.stage.beginMigration(anyKey(), m_dice.pick(std::array{1, 2, 5, 1000}));
    }
    if (m_dice.chance(70)) {
        proceed();
        m_run->runsFor(m_dice.within(20ms, 700ms));
    }
    const std::scoped_lock lock(m_world.mutex);
    m_world.stage.endMigration();
    return true;
}

bool Attempt::failOver()
{
    if (!reachAnywhere())
        return false;
    const std::scoped_lock lock(m_world.mutex);
    m_world.stage.failOver(anyKey(), m_dice.chance(50));
    return true;
}

bool Attempt::failOverLosingWrites()
{
    if (!reachCommit())
        return false;
    std::unique_lock lock(m_world.mutex);
    m_world.stage.detachReplica();
    const Model replicated = m_world.model;
    lock.unlock();
    const bool isRunning = reach(On::Commit, 1 + m_dice.below(3));
    lock.lock();
    if (!isRunning) {
        m_world.stage.attachReplica();
        return false;
    }
    m_world.stage.failOver(m_world.sources.front(), true);
    m_world.model = replicated;
    // No real failover is over within a deadline, so no writer keeps a marker that was dropped.
    std::this_thread::sleep_for(m_world.deadline);
    return true;
}

Desk Attempt::colleagueDesk()
{
    Desk desk = std::make_shared<QTemporaryDir>();
    const QString file = desk->filePath("job.json");
    Keycleave(m_desk, {"export", m_arguments[1], file}).output();
    Keycleave(desk, {"import", file}).output();
    return desk;
}

bool Attempt::runSecond(bool isElsewhere)
{
    // By its second commit, the first Keycleave has claimed the job.
    if (!reachCommit(2))
        return false;
    const Desk desk = isElsewhere ? colleagueDesk() : m_desk;
    Keycleave second(desk, m_arguments);
    // It may be refused, or wait for its turn.
    if (!second.runsFor(1s)) {
        if (second.finish().status == 0)
            throw Violation("a second Keycleave ran the step while the first was at it");
        return true;
    }
    proceed();
    m_ending = m_run->finish();
    second.finish();
    return true;
}

bool Attempt::takeOver()
{
    if (!reachCommit(2))
        return false;
    m_run->signal(SIGSTOP);
    const Desk desk = colleagueDesk();
    const TimePoint frozenAt = now();
    for (;; std::this_thread::sleep_for(1s)) {
        m_ending = Keycleave(desk, m_arguments).finish();
        if (m_ending->status == 0 || since(frozenAt) > 12s)
            break;
    }
    // The commit that was held arrives only now, and the first carries on as if nothing had happened.
    proceed();
    m_run->signal(SIGCONT);
    m_run->finish();
    m_desk = desk;
    return true;
}

// Just ahead of a commit, where only a WATCH can see it.
bool Attempt::stray()
{
    if (!reachCommit(2))
        return false;
    m_writer.addStray();
    return true;
}

bool Attempt::stall()
{
    const int64_t before = m_application.stallsAcrossMoves();
    m_application.setStalling(true);
    start();
    m_ending = m_run->finish();
    m_application.setStalling(false);
    return m_application.stallsAcrossMoves() > before;
}

} // namespace kc::test
