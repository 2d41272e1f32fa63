#include "core/base/guarded.h"
#include "tests/faults/scenario.h"

using namespace kc;
using namespace kc::test;

namespace {

uint64_t setting(const char* name, uint64_t otherwise)
{
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariable(name).toULongLong() : otherwise;
}

QString storyOf(const Findings& findings)
{
    return findings.log.join("\n  ") + "\n  => " + findings.failure;
}

struct Totals {
    std::map<Fault, int64_t> hits;
    uint64_t faults = 0;
    uint64_t scenarios = 0;
    int64_t replays = 0;
    int64_t acknowledged = 0;
    int64_t audits = 0;
    QStringList failedSeeds;

    void add(uint64_t seed, const Findings& findings)
    {
        ++scenarios;
        acknowledged += findings.acknowledged;
        audits += findings.audits;
        for (const auto& [fault, count] : findings.hits) {
            hits[fault] += count;
            faults += static_cast<uint64_t>(count);
        }
        if (!findings.failure.isEmpty())
            failedSeeds << QString::number(seed);
        if (!findings.failure.isEmpty() || qEnvironmentVariableIsSet("KEYCLEAVE_FAULT_LOG"))
            fprintf(stderr, "%s\n", qPrintable(storyOf(findings)));
    }

    void print() const
    {
        qInfo() << scenarios << "scenarios," << faults << "faults," << acknowledged << "acknowledged writes," << audits
                << "audits," << replays << "replays";
        for (const auto& [fault, count] : hits)
            qInfo().noquote() << QString::number(count).rightJustified(6) << faultName(fault);
    }
};

// Plays scripts side by side, since each mostly waits, until `next` gives none.
Totals playAll(const std::function<std::optional<Script>(const Totals&)>& next)
{
    Guarded<Totals> totals;
    std::vector<std::jthread> players;
    for (uint64_t left = setting("KEYCLEAVE_FAULT_PARALLEL", 6); left > 0; --left) {
        players.emplace_back([&] {
            while (const std::optional<Script> script = totals.update(next)) {
                Findings findings = play(*script);
                // The promise holds for writers that keep their deadline. One that was starved of the processor did
                // not.
                for (int tries = 0; tries < 2 && !findings.failure.isEmpty() && findings.wasTooSlow; ++tries) {
                    fprintf(stderr, "To be replayed, as a writer was held up: %s\n", qPrintable(storyOf(findings)));
                    totals.update([](Totals& all) { ++all.replays; });
                    findings = play(*script);
                }
                totals.update([&](Totals& all) { all.add(script->seed, findings); });
            }
        });
    }
    players.clear();
    totals.get().print();
    return totals.get();
}

Script faultless(const QString& workload, std::optional<Step> turnsBackAt = {})
{
    return {.seed = 1,
            .program = LocalServer::findProgram(),
            .workload = workloadNamed(workload),
            .turnsBackAt = turnsBackAt};
}

} // namespace

#define KC_VERIFY_CAUGHT(script, words)                                                                                \
    do {                                                                                                               \
        const Findings findings = play(script);                                                                        \
        QVERIFY2(findings.isViolation && findings.failure.contains(QRegularExpression(words)),                         \
                 qPrintable(storyOf(findings)));                                                                       \
    } while (false)

class FaultsTest : public QObject {
    Q_OBJECT
private slots:
    void nothingIsLostOrDoubled()
    {
        const uint64_t first = setting("KEYCLEAVE_FAULT_SEED", 0);
        const uint64_t faults = setting("KEYCLEAVE_FAULT_COUNT", 60);
        const uint64_t scenarios = setting("KEYCLEAVE_FAULT_SCENARIOS", workloads().size());
        uint64_t seed = first;
        const Totals totals = playAll([&](const Totals& sofar) {
            const bool isEnough = seed - first >= scenarios && (sofar.faults >= faults || !sofar.failedSeeds.isEmpty());
            return isEnough ? std::nullopt : std::optional(Script::fromSeed(seed++));
        });
        QVERIFY2(totals.failedSeeds.isEmpty(), qPrintable("Failed seeds: " + totals.failedSeeds.join(u' ')));
        QVERIFY(totals.faults >= faults && totals.acknowledged > 0);
    }

    // From here on, the relay breaks the engine in ways that its own verify cannot see.

    void anEngineThatMisnamesAPartIsCaught()
    {
        Script script = faultless("hash buckets");
        script.sabotage = [](Words& command) {
            std::ranges::replace(command, std::string("big:3"), std::string("big:x"));
        };
        KC_VERIFY_CAUGHT(script, "the parts of big: .* is nothing");
    }

    void anEngineThatForgetsTheTtlIsCaught()
    {
        Script script = faultless("chunks");
        script.sabotage = [](Words& command) {
            if (command[0] == "pTTL" || command[0] == "pEXPIRETIME")
                command[1] = "big-text"; // which never expires
        };
        KC_VERIFY_CAUGHT(script, "expires at -1");
    }

    void anEngineThatRemovesAnothersKeyIsCaught()
    {
        Script script = faultless("set buckets, dual", Step::Copy);
        script.sabotage = [](Words& command) {
            if (command[0] == "uNLINK")
                command.emplace_back("big:notes");
        };
        KC_VERIFY_CAUGHT(script, "big:notes is not the job's");
    }

    void anEngineThatDoesNotWaitOutTheMarkerIsCaught()
    {
        Script script = faultless("hash buckets");
        script.writersDeadline = 30s;
        KC_VERIFY_CAUGHT(script, "was acknowledged");
    }
};

QTEST_GUILESS_MAIN(FaultsTest)
#include "tst_faults.moc"
