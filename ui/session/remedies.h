#pragma once

#include "core/remedy/remedypreview.h"
#include "core/remedy/remedyrun.h"

#include <QTimer>

#include <map>

namespace kc::ui {

class Instance;

// The remedies that have been opened in one tab. They are kept here so that a step goes on when its dialog is closed.
class Remedies : public QObject {
    Q_OBJECT
public:
    struct State {
        RemedyReport report; // of the last step, or only the job
        std::optional<RemedyStep> lastStep;
        bool isRunning = false;
        SplitProgress progress;
    };

    explicit Remedies(Instance& instance);

    // Takes the record as the journal has it, unless a step is running here.
    void open(const RemedyRecord& job);
    // Makes a job of the preview, and applies it.
    void start(const std::shared_ptr<const RemedyPreview>& preview);
    void run(const QString& id, RemedyStep step) { launch(id, step, nullptr); }
    void stop(const QString& id);

    const State& stateOf(const QString& id) const { return m_entries.at(id).state; }
    bool isAnyRunning() const;

signals:
    void changed();
    void stepEnded(const kc::RemedyReport& report, kc::RemedyStep step);

private:
    struct Entry {
        State state;
        std::unique_ptr<RemedyRun> run;
        RemedyReport outcome; // the worker's, until it is done
        std::unique_ptr<Job> worker;
    };

    void launch(const QString& id, RemedyStep step, const std::shared_ptr<const RemedyPreview>& preview);
    void poll();

    Instance& m_instance;
    std::map<QString, Entry> m_entries;
    QTimer m_poll;
};

} // namespace kc::ui
