#include "tests/faults/scenario.h"

#include "tests/faults/audit.h"

#include <QJsonDocument>

namespace kc::test {
namespace {

constexpr int FamilySize = 10;
constexpr int MostFaultsInAStep = 4;
constexpr int MostRefusalsAfterAFault = 3;

QString nameOf(Step step)
{
    return fromUtf8(stepName(step));
}

SplitPlan planOf(const Script& script)
{
    SplitPlan plan = script.workload.plan;
    if (script.topology != Topology::Pair && (plan.dualWrites || Dice(script.seed).chance(30)))
        plan.nameTemplate = "{<key>}:<part>";
    return plan;
}

std::vector<std::string> sourcesOf(const SplitPlan& plan)
{
    if (!plan.isFamily)
        return {plan.source};
    std::vector<std::string> sources;
    for (int id = 0; id < FamilySize; ++id)
        sources.push_back(plan.source.substr(0, plan.source.find('*')) + std::to_string(id));
    return sources;
}

// Acts as the operator would: runs the step that Keycleave names next, again if it fails, and answers its questions.
class Scenario {
public:
    Scenario(const Script& script, Findings& findings)
        : m_script(script)
        , m_findings(findings)
        , m_plan(planOf(script))
        , m_shape(m_plan.pageSize + m_plan.chunkBytes > 0 ? sequenceShape(m_plan) : collectionShape(m_plan))
    {
    }

    ~Scenario()
    {
        const std::scoped_lock lock(m_world.mutex);
        m_findings.acknowledged = m_world.acknowledged;
        m_findings.wasTooSlow = m_world.wasTooSlow;
    }
    Q_DISABLE_COPY_MOVE(Scenario)

    void run()
    {
        m_writer.fill();
        makeJob();
        m_application.setStopped(false);
        const bool wasPurged = goForward();
        if (!wasPurged)
            goBack();
        m_audit.checkLeftovers(wasPurged ? Phase::Purged : Phase::RolledBack);
        if (!m_world.stray.empty())
            return;
        m_application.setStopped(false);
        std::this_thread::sleep_for(m_world.deadline);
        audit(false);
        m_audit.checkLeftovers(wasPurged ? Phase::Purged : Phase::RolledBack);
    }

private:
    void makeJob()
    {
        const QStringList connection = m_stage.connectionArguments();
        const QStringList options{"--name", fromUtf8(m_plan.nameTemplate), "--deadline",
                                  QString("%1ms").arg(qRound(m_script.plannedDeadline / 1ms)), "--pace", "full",
                                  // Holding a command back is not the server's latency.
                                  "--latency-limit", "60s"};
        const QStringList arguments = QStringList{"plan", connection[0], fromUtf8(m_plan.source)} + connection.mid(1)
            + m_script.workload.flags + options;
        m_job = Keycleave(m_desk, arguments).output().trimmed();
    }

    // Says whether the job was purged. Otherwise it is to be rolled back.
    bool goForward()
    {
        for (std::optional<Step> step = Step::Copy; step;) {
            if (!m_plan.dualWrites && (step == Step::Verify || step == Step::Switch) && !m_application.isStopped()) {
                stopWriters();
                step = Step::Copy;
            }
            if (step == m_ignoresMarkerBefore) {
                m_ignoresMarkerBefore.reset();
                if (step != Step::Switch) {
                    strayBefore(*step);
                    return pressOn();
                }
                refuseSwitch();
                step = Step::Copy;
            }
            const bool succeeded = attempt(*step);
            if (!m_world.stray.empty())
                return pressOn();
            // A source that went sooner than Keycleave had seen it would is, for all it knows, evicted.
            const bool isSourceLost = m_hasExpired && m_report["error"].toString().contains("no longer exists");
            if (isSourceLost || (step == m_script.turnsBackAt && (succeeded || m_dice.chance(40))))
                return false;
            if (succeeded && m_marker == MarkerState::Done)
                m_application.setStopped(false);
            step = stepAfter(*step, succeeded);
        }
        return true;
    }

    std::optional<Step> stepAfter(Step step, bool succeeded) const
    {
        if (m_report.toObject().isEmpty())
            return step;
        if (!succeeded && m_marker < MarkerState::Split && m_report["comparison"]["differences"].toInt() > 0)
            return Step::Copy;
        for (const Step next : {Step::Copy, Step::Verify, Step::Switch, Step::Retire, Step::Purge}) {
            if (m_report["next_step"] == nameOf(next))
                return next;
        }
        return succeeded || m_report["phase"] == "purged" ? std::nullopt : std::optional(step);
    }

    void goBack()
    {
        if (!m_plan.dualWrites && m_marker == MarkerState::Done)
            m_application.setStopped(true);
        while (!attempt(Step::Rollback) && m_report["phase"] != "rolled-back") {}
        if (m_marker != MarkerState::None)
            throw Violation("the rollback left the marker at " + fromUtf8(markerName(m_marker)));
    }

    // In quiet mode nobody shortens a TTL from here on, but one may run out.
    void stopWriters()
    {
        if (mayStrike(Fault::Expiry) && m_dice.chance(10)) {
            const int64_t timeMs = unixMs() + 200 + m_dice.below(500);
            m_quietExpiryMs = m_writer.expireAt(timeMs) ? timeMs : 0;
            m_hasExpired = true;
            m_refusalsLeft = MostRefusalsAfterAFault;
        }
        m_application.setStopped(true);
    }

    void refuseSwitch()
    {
        m_writer.addIgnoringMarker();
        m_application.setIgnoringMarker(true);
        expectRefusal(Step::Switch);
        m_application.setIgnoringMarker(false);
    }

    void strayBefore(Step step)
    {
        std::this_thread::sleep_for((m_quietExpiryMs - unixMs()) * 1ms);
        audit(false);
        m_writer.addStray();
        expectRefusal(step);
    }

    void expectRefusal(Step step)
    {
        Keycleave::Ending ending = runOnce(step, {}).ending;
        if (answer(step, ending.messages)) // a family's keys come and go, so it may first ask about vanished parts
            ending = runOnce(step, {}).ending;
        if (ending.status != 1 || !ending.messages.contains("writer"))
            throw Violation(nameOf(step) + " did not stop for a writer that ignores the marker");
        audit(false);
        hit(Fault::IgnoredMarker);
    }

    // After a stray write, tries the steps that could destroy it. Says whether the job was purged.
    bool pressOn()
    {
        runOnce(Step::Retire, {});
        const bool wasPurged = runOnce(Step::Purge, {}).ending.status == 0;
        audit(false);
        return wasPurged;
    }

    bool mayStrike(Fault fault) const { return std::ranges::contains(m_script.faults, fault); }

    bool suits(Fault fault, Step step) const
    {
        const bool expirySoon = m_quietExpiryMs > unixMs();
        switch (fault) {
        case Fault::Expiry:
            return !m_application.isStopped() && m_world.stray.empty();
        case Fault::Migration:
            return m_script.topology == Topology::Cluster && !expirySoon;
        case Fault::Failover:
            return m_script.topology != Topology::Cluster;
        case Fault::LossyFailover:
            return m_script.topology == Topology::Pair && step != Step::Verify;
        case Fault::IgnoredMarker: // with dual writes, one that comes while `done` is waited out cannot be detected
            return !m_plan.dualWrites && (step == Step::Switch || step == Step::Retire) && !expirySoon;
        case Fault::Stall:
            return m_plan.dualWrites && step != Step::Verify && step != Step::Purge;
        default:
            return step != Step::Verify || fault == Fault::Kill;
        }
    }

    std::optional<Fault> drawFault(Step step)
    {
        std::vector<Fault> suitable;
        std::ranges::copy_if(m_script.faults, std::back_inserter(suitable),
                             [&](Fault fault) { return suits(fault, step); });
        if (suitable.empty() || ++m_faultsTried[step] > (step == Step::Verify ? 1 : MostFaultsInAStep))
            return {};
        return m_dice.pick(suitable);
    }

    Attempt::Outcome runOnce(Step step, std::optional<Fault> fault)
    {
        QStringList arguments{
            nameOf(step), m_job, "--yes", "--json", "-", "--pace", m_dice.chance(15) ? "auto" : "full"};
        if (step == Step::Retire)
            arguments << "--quiet-spell" << (m_dice.chance(15) ? "1" : "0");
        const int64_t startMs = unixMs();
        Attempt attempt({m_world, m_tripwire, m_application, m_writer, m_dice, m_desk}, step,
                        arguments + m_answers[step]);
        m_findings.log
            << QString("%1 %2 [%3]").arg(nameOf(step), m_answers[step].join(u' '), fault ? faultName(*fault) : "");
        Attempt::Outcome outcome = attempt.run(fault);
        m_report = QJsonDocument::fromJson(outcome.ending.output).object();
        m_findings.log.last() += QString("%1: status %2 after %3 ms. %4")
                                     .arg(outcome.wasHit ? " hit" : "")
                                     .arg(outcome.ending.status)
                                     .arg(unixMs() - startMs)
                                     .arg(outcome.ending.messages.simplified().right(700));
        m_hasExpired = m_hasExpired || fault == Fault::Expiry;
        if (outcome.wasHit)
            hit(*fault);
        if (startMs < m_quietExpiryMs && m_quietExpiryMs < unixMs())
            hit(Fault::Expiry);
        return outcome;
    }

    bool attempt(Step step)
    {
        const std::optional<Fault> fault = drawFault(step);
        auto [ending, wasHit] = runOnce(step, fault);
        // The failover may have dropped all that the step did, too late for Keycleave to notice.
        if (wasHit && fault == Fault::LossyFailover && ending.status == 0)
            ending = runOnce(step, {}).ending;
        const bool succeeded = ending.status == 0;
        const bool hasCompared = step == Step::Copy || step == Step::Verify;
        audit(succeeded && hasCompared && (m_plan.dualWrites || m_application.isStopped()));
        if (!succeeded && !answer(step, ending.messages) && --m_refusalsLeft < 0)
            throw std::runtime_error("the job is stuck, or was refused with no fault to explain it");
        return succeeded;
    }

    // The truthful answers: nothing is evicted here, and the application is where the marker says.
    bool answer(Step step, const QString& messages)
    {
        const QString side = m_marker >= MarkerState::Parts || m_dice.chance(50) ? "parts" : "source";
        const QList<QStringList> answers{{"--restore-marker"}, {"--vanished", "emptied"}, {"--keep", side}};
        for (const QStringList& words : answers) {
            if (!messages.contains("again with " + words[0]) || m_answers[step].contains(words[0]))
                continue;
            if (words[0] == "--keep" && m_world.stray.empty())
                throw Violation("it found both sides changed, though every writer follows the marker");
            m_answers[step] << words;
            return true;
        }
        return false;
    }

    void hit(Fault fault)
    {
        ++m_findings.hits[fault];
        m_refusalsLeft = MostRefusalsAfterAFault;
    }

    void audit(bool arePartsReady)
    {
        m_application.check();
        m_marker = m_audit.check(arePartsReady);
        ++m_findings.audits;
    }

    const Script& m_script;
    Findings& m_findings;
    Dice m_dice{m_script.seed};
    const SplitPlan m_plan;
    const std::unique_ptr<Shape> m_shape;
    Tripwire m_tripwire{m_script.sabotage};
    Stage m_stage{m_script.topology, m_script.program, m_tripwire};
    World m_world{m_stage, *m_shape, m_script.writersDeadline, sourcesOf(m_plan)};
    Writer m_writer{m_world, m_dice.seed()};
    Audit m_audit{m_world};
    Application m_application{m_world, m_tripwire.nudge(), m_dice, m_dice.chance(50)};
    Desk m_desk = std::make_shared<QTemporaryDir>();

    QString m_job;
    QJsonValue m_report; // of the last step; an empty object if it was killed
    MarkerState m_marker = MarkerState::None;
    std::optional<Step> m_ignoresMarkerBefore = m_script.ignoresMarkerBefore;
    std::map<Step, QStringList> m_answers;
    std::map<Step, int> m_faultsTried;
    int m_refusalsLeft = 0;
    int64_t m_quietExpiryMs = 0;
    bool m_hasExpired = false; // or is about to
};

} // namespace

Script Script::fromSeed(uint64_t seed)
{
    using enum Fault;
    Dice dice(~seed);
    Script script{.seed = seed, .program = dice.pick(serverPrograms())};
    script.workload = workloads()[seed % workloads().size()];
    script.topology = dice.pick(std::array{Topology::Pair, Topology::Pair, Topology::Pair, Topology::Pair,
                                           Topology::Cluster, Topology::Cluster, Topology::ReplicatedCluster});
    if (dice.chance(70))
        script.turnsBackAt = dice.pick(
            std::array{Step::Copy, Step::Verify, Step::Switch, Step::Switch, Step::Retire, Step::Retire, Step::Retire});
    if (dice.chance(30))
        script.ignoresMarkerBefore = dice.pick(std::array{Step::Switch, Step::Retire, Step::Purge});
    // Those that end the process come oftener, since the step then runs again and can be struck again.
    script.faults = {
        Kill,        Kill,      Kill,         Kill,      Interrupt, CutBeforeCommit, CutAfterCommit, OutOfMemory,
        OutOfMemory, Migration, Migration,    Migration, Failover,  LossyFailover,   SecondHere,     SecondElsewhere,
        Stall,       Stall,     IgnoredMarker};
    // After an expiry little is left to lose, and a takeover takes ten seconds.
    if (dice.chance(50))
        script.faults.push_back(Expiry);
    if (dice.chance(30))
        script.faults.push_back(Takeover);
    return script;
}

Findings play(const Script& script)
{
    Findings findings;
    constexpr std::array Topologies{"a primary and replica", "a cluster", "a cluster with replicas"};
    findings.log << QString("seed %1: %2 on %3 of %4")
                        .arg(script.seed)
                        .arg(script.workload.name, Topologies.at(static_cast<size_t>(script.topology)), script.program);
    try {
        Scenario(script, findings).run();
    } catch (const std::exception& error) {
        findings.failure = error.what();
        findings.isViolation = dynamic_cast<const Violation*>(&error) != nullptr;
    }
    return findings;
}

} // namespace kc::test
