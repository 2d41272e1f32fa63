#pragma once

#include "core/keys/keyselection.h"
#include "core/remedy/remedyrequest.h"

#include <QPointer>
#include <QThreadPool>

namespace kc::ui {

class Instance;

// Brings one tab's notes and evidence to its ledger, and takes selections from there to the remedies.
class WorkList : public QObject {
    Q_OBJECT
public:
    using Select = std::function<Result<std::vector<KeyRef>>(const JobControl&)>;

    explicit WorkList(Instance& instance);
    ~WorkList() override;
    Q_DISABLE_COPY_MOVE(WorkList)

    // Picks up what the command line or another tab has written.
    void reloadNotes();
    // Calls `onDone` with the outcome, unless `context` is gone by then.
    void changeNote(const NoteTarget& target, const NoteChange& change, QObject& context,
                    const std::function<void(const Status&)>& onDone);

    // Gathers the keys on a worker, and then opens the remedy's dialog on them.
    void offerRemedy(QWidget& parent, RemedyKind kind, Select select);

signals:
    void remedyOffered(const kc::RemedyRequest& request);

private:
    void readNotes(bool complains);

    Instance& m_instance;
    QString m_scope;
    QThreadPool m_storeThread; // one, so that changes keep their order
    std::unique_ptr<Job> m_gathering;
};

} // namespace kc::ui
