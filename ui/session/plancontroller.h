#pragma once

#include "core/split/preview.h"
#include "core/split/recommend.h"
#include "ui/session/jobcontroller.h"
#include "ui/session/splittarget.h"

namespace kc::ui {

// The work before there is a job: a glance at the source, the preview, and the first entry in the journal. None of it
// writes to the server. A newer request cancels an older one.
class PlanController : public QObject {
    Q_OBJECT
public:
    // Hears of the outcome on the GUI thread, unless the request is cancelled.
    template <typename T>
    using Receiver = std::function<void(const Result<T>&)>;

    explicit PlanController(Endpoint endpoint);

    void inspect(const SplitTarget& target, Receiver<SourceFacts> receiver);
    void preview(const SplitPlan& plan, const RunSettings& settings,
                 Receiver<std::shared_ptr<const SplitPreview>> receiver);
    // Forgets the job `replacedId`, if given.
    void create(std::shared_ptr<const SplitPreview> preview, const Profile& connection, const QString& replacedId,
                Receiver<JobRecord> receiver);
    void cancel();
    bool isBusy() const { return m_worker != nullptr; }

signals:
    void progressed(const kc::SplitProgress& progress);

private:
    template <typename T, typename Work>
    void start(Work work, Receiver<T> receiver);

    Endpoint m_endpoint;
    uint64_t m_ticket = 0;
    QTimer m_poll;
    std::shared_ptr<PreviewRun> m_preview;
    std::unique_ptr<Job> m_worker;
};

} // namespace kc::ui
