#pragma once

#include "core/plan/plantext.h"
#include "core/store/profile.h"

#include <QDateTime>

namespace kc {

enum class Step { Copy, Verify, Switch, Retire, Purge, Rollback, Observe }; // the last is “status” to users

// What the application is told to use. With dual writes it moves one place at a time.
enum class MarkerState { None, Dual, Split, Parts, Done };

enum class Phase {
    Planned,
    Copying,
    Copied,
    Verified,
    Switched,
    Retired,
    Purged,
    Restoring, // rolling back: the source is being made equal to the parts
    Returning, // rolling back: the application is being sent back to the source
    Removing,  // rolling back: the parts are being removed
    RolledBack,
};

std::string_view stepName(Step step);           // "copy"
std::string_view markerName(MarkerState state); // "dual"
std::string_view phaseName(Phase phase);        // "rolled-back"
QString phaseTitle(Phase phase);                // "Rolled back"
QString markerMeaning(MarkerState state);       // "The application writes both and reads the source."

// What a job may do to the server. Unlike its plan, these can change between steps.
struct JobLimits {
    std::optional<int64_t> memoryLimit; // for each node, on top of what can be read from it
    bool mayEvict = false;              // this is a cache
    bool adoptsParts = false;           // that the application's own dual writes made
    std::optional<OffPeak> offPeak;     // when the copy may run
    int64_t latencyLimitMs = 250;
    int64_t errorLimit = 10; // lost connections and the like, in one step

    bool operator==(const JobLimits&) const = default;
};

// How far a job has come. The marker holds it too, and where the two differ the marker is right.
struct JobState {
    Phase phase = Phase::Planned;
    MarkerState marker = MarkerState::None;
    bool isWaitedOut = true;              // no application still acts on the marker's previous value
    int64_t switchedAtMs = 0;             // by the server's clock
    int64_t sourceExpiryMs = NoExpiry;    // when last seen
    std::string baseline;                 // names the digests that tell which side has moved
    bool parksParts = false;              // in a rollback, rather than removing them
    std::vector<std::string> keptSources; // in a rollback, those that are not made equal to their parts
    std::vector<std::string> refilling;   // vanished parts that are being restored, and may be half full
    bool hasReachedDone = false;          // both sides are recorded, and the groups' own TTLs run

    bool operator==(const JobState&) const = default;

    QJsonObject toJson() const;
    static Result<JobState> fromJson(const QJsonObject& json);
};

struct JobEvent {
    enum class Outcome { Started, Done, Failed, Stopped };

    QDateTime time;
    QString step; // "plan", "import", or a stepName()
    Outcome outcome = Outcome::Done;
    QString text;
};

// All that the journal keeps of a job. It holds no secret and no value.
struct JobRecord {
    QString id;
    SplitPlan plan;
    JobLimits limits;
    Profile connection;
    QStringList serverIds; // how the deployment is recognised until it holds the marker
    JobState state;
    std::vector<JobEvent> history; // oldest first

    bool isRollingBack() const { return state.phase >= Phase::Restoring && state.phase != Phase::RolledBack; }
    // A list or string is replaced in one step, so until then its rollback can be given up.
    bool canGiveUpRollback() const;
    // Fails, naming the step to run instead, if this one is out of order.
    Status checkOrder(Step step) const;
    // The step that resumes the job or takes it further. None once it is purged or rolled back.
    std::optional<Step> nextStep() const;
    std::optional<Seconds> timeSinceSwitch() const;
    // What a step is about to do, and what the application must do meanwhile. For asking first.
    QString describe(Step step) const;

    QJsonObject toJson() const;
    static Result<JobRecord> fromJson(const QJsonObject& json);
};

} // namespace kc
