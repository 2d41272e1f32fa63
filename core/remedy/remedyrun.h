#pragma once

#include "core/base/guarded.h"
#include "core/base/job.h"
#include "core/redis/pacer.h"
#include "core/remedy/remedyrecord.h"
#include "core/transfer/progress.h"

namespace kc {

struct RemedyReport {
    RemedyRecord job; // as the step left it
    std::optional<Error> error;
    QStringList evidence; // sentences
};

// Runs one step of a remedy in the journal. Running a step again resumes it. run() belongs on a worker thread;
// progress() is for any.
class RemedyRun {
public:
    // `limits` replace the job's.
    RemedyRun(QString jobId, Endpoint endpoint, RemedyStep step, Pace pace = Pace::Auto,
              std::optional<JobLimits> limits = {});

    RemedyReport run(JobControl& control);
    SplitProgress progress() const { return m_progress.get(); }

private:
    Status perform(RemedyReport& report, JobControl& control);

    QString m_jobId;
    Endpoint m_endpoint;
    RemedyStep m_step;
    Pace m_pace;
    std::optional<JobLimits> m_limits;
    Guarded<SplitProgress> m_progress;
};

} // namespace kc
