#pragma once

#include "core/base/guarded.h"
#include "core/base/job.h"
#include "core/journal/jobrecord.h"
#include "core/redis/pacer.h"
#include "core/transfer/progress.h"

namespace kc {

struct PartPreview {
    std::string key;    // for a family, that of its first source
    int64_t length = 0; // elements, or a string's bytes; for a family, the mean
    int64_t bytes = 0;  // modelled memory
    size_t slot = 0;
    QString node;
};

struct NodePreview {
    QString name;
    int64_t parts = 0;
    int64_t extraBytes = 0;
    std::optional<int64_t> usedBytes;
    std::optional<int64_t> limitBytes; // maxmemory, the machine's memory or the job's limit, whichever is least
};

struct SplitPreview {
    SplitPlan plan;
    JobLimits limits;
    QStringList serverIds;
    bool isCluster = false;

    int64_t sources = 1;            // more for a family
    int64_t length = 0;             // of all sources
    bool isSampled = false;         // the sizes are scaled up from some of the elements
    std::vector<PartPreview> parts; // in order, without those that would be empty
    double skew = 1;                // the largest part over the mean
    size_t slotCount = 1;
    std::vector<NodePreview> nodes;      // those that receive parts
    int64_t extraBytes = 0;              // until the source is purged
    std::vector<std::string> collisions; // some of the part names that are taken
    Seconds expectedTime{};              // of the copy, at the server's present load

    QStringList commands;        // what each step sends, as lines; those that start with # are headings
    QStringList consequences;    // what will stop working
    QStringList warnings;        // a part that is still big, say
    std::vector<Error> blockers; // while there is any, no job can be made
};

// Reads the source, paced, and writes nothing. run() belongs on a worker thread; progress() is for any.
class PreviewRun {
public:
    PreviewRun(Endpoint endpoint, SplitPlan plan, JobLimits limits = {}, Pace pace = Pace::Auto);

    Result<SplitPreview> run(JobControl& control);
    SplitProgress progress() const { return m_progress.get(); }

private:
    Endpoint m_endpoint;
    SplitPlan m_plan;
    JobLimits m_limits;
    Pace m_pace;
    Guarded<SplitProgress> m_progress;
};

// Puts a new job in the journal, or fails with the preview's first blocker.
Result<JobRecord> createJob(const SplitPreview& preview, const Profile& connection);

} // namespace kc
