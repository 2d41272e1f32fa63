#pragma once

#include "core/archive/rows.h"
#include "core/base/text.h"
#include "core/journal/jobrecord.h"
#include "core/remedy/remedyplan.h"

namespace kc {

enum class RemedyStep { Apply, Undo, Purge };
enum class RemedyPhase { Planned, Applying, Applied, Undoing, Undone, Purging, Purged };

// The passes over the keys that trims and archives make. Each starts only once the one before it has ended.
enum class RemedyStage {
    Moving,    // what goes, to the parked key
    Archiving, // the parked key
    Archived,  // the file has been read back, and parked keys may be gone
    Returning, // the parked keys hold all that has not been put back
};

// What became of the keys of a pass.
struct RemedyTally {
    int64_t changed = 0;
    int64_t gone = 0;
    int64_t left = 0;     // as they were, for a reason that the remedy knows
    int64_t elements = 0; // that were trimmed
    std::string firstGone;
    std::string firstLeft;

    void noteGone(std::string_view key);
    void noteLeft(std::string_view key);
    void add(const RemedyTally& later);
};

struct RemedyState {
    RemedyPhase phase = RemedyPhase::Planned;
    RemedyStage stage = RemedyStage::Moving;
    int64_t position = 0; // of the first key that the pass may not have finished
    RemedyTally tally;    // of those before it
    archive::Mark mark;   // likewise
};

// All that the journal keeps of a remedy, but for its list of keys and its notes. It holds no secret and no value.
struct RemedyRecord {
    QString id;
    RemedyPlan plan;
    int64_t keyCount = 0;
    std::string firstKey;
    JobLimits limits;
    Profile connection;
    QStringList serverIds;
    RemedyState state;
    std::vector<JobEvent> history; // oldest first

    // Fails, naming what to do instead, if this step is out of order.
    Status checkOrder(RemedyStep step) const;
    bool hasDone(RemedyStep step) const;
    std::optional<RemedyStep> unfinishedStep() const;
    bool isUnderWay() const; // the server holds something of it
    QString phaseTitle() const;
    QString subject(Charset charset = Charset::Utf8) const; // "“a”", or "“a” and 2 more keys"
    // What a step does, for asking first.
    QString describe(RemedyStep step) const;

    QJsonObject toJson() const;
    static Result<RemedyRecord> fromJson(const QJsonObject& json);
};

std::string_view stepName(RemedyStep step);    // "undo"
std::string_view phaseName(RemedyPhase phase); // "applied"

} // namespace kc
