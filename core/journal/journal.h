#pragma once

#include "core/journal/digest.h"
#include "core/journal/history.h"

#include <QLockFile>

namespace kc::journal {

// Jobs are files in the data directory, readable by their owner only, and each is replaced whole or not at all.

struct Listing {
    std::vector<JobRecord> jobs; // newest first
    QStringList problems;        // one for each file that cannot be read
};

Listing list();
// Takes an id as typed, or the start of one.
Result<JobRecord> find(const QString& id);
Status save(const JobRecord& job);
// Whether a step of this job is running on this computer, in any process.
bool isRunning(const QString& id);
// A job that is under way is refused, unless its server is said to be gone for good.
Status forget(const QString& id, bool evenUnderWay = false);

// JSON, for review or for another computer.
Result<QByteArray> exportJob(const QString& id);
// A job that is here already keeps its own record.
Result<JobRecord> importJob(const QString& path);

// For a running step.
std::string newToken();
std::string identity(); // of this journal, on this computer
Result<std::unique_ptr<QLockFile>> lock(const QString& id);
Status saveBaseline(const QString& id, const std::string& name, const Baseline& baseline);
std::optional<Baseline> loadBaseline(const JobRecord& job); // none if it was taken on another computer
void dropOldBaselines(const JobRecord& job);

} // namespace kc::journal
