#pragma once

#include "ui/session/jobcontroller.h"

namespace kc::ui {

// The jobs that have been opened in one tab. They are kept here so that a step goes on when its wizard is closed.
class SplitJobs : public QObject {
    Q_OBJECT
public:
    explicit SplitJobs(Endpoint endpoint);

    JobController& open(const JobRecord& job);
    bool isAnyRunning() const;
    bool needWritersStopped() const;

signals:
    void changed();
    void stepEnded(const kc::ui::JobController& job, kc::Step step);
    void alarmed(const kc::ui::JobController& job);

private:
    Endpoint m_endpoint;
    std::map<QString, JobController> m_jobs;
};

} // namespace kc::ui
