#pragma once

#include "core/remedy/remedyrequest.h"

#include <QDialog>

namespace kc {
struct RemedyRecord;
}

namespace kc::ui {

class Instance;

// Sets a remedy up with its preview, and then follows its job. Closing it leaves a running step alone.
class RemedyDialog : public QDialog {
    Q_OBJECT
public:
    RemedyDialog(QWidget& parent, Instance& instance);

    void showSetup(const RemedyRequest& request);
    void showJob(const QString& id);
    const QString& jobId() const { return m_jobId; }

private:
    void setPage(QWidget* page);

    Instance& m_instance;
    QWidget* m_page = nullptr;
    QString m_jobId;
};

void openRemedy(QWidget& parent, Instance& instance, const RemedyRequest& request);
void openRemedyJob(QWidget& parent, Instance& instance, const RemedyRecord& job);

} // namespace kc::ui
