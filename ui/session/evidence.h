#pragma once

#include "core/triage/triage.h"
#include "ui/base/refresher.h"

#include <QObject>

#include <memory>

namespace kc::ui {

class Instance;

// What triage and hot watches have shown of the keys of one tab. Of a key's traffic, the later of the two counts.
class Evidence : public QObject {
    Q_OBJECT
public:
    explicit Evidence(Instance& instance);

    const std::shared_ptr<const EvidenceByKey>& byKey() const { return m_byKey; } // never null

    void startTriage();
    void stopTriage();
    bool isTriaging() const { return m_job != nullptr; }
    const std::shared_ptr<const TriageReport>& report() const { return m_report; } // null before the first

signals:
    void changed();
    void triageChanged(); // it started or ended

private:
    void finishTriage(Result<TriageReport> report);
    Refresher<EvidenceByKey>::Compute prepareMerge() const;
    void publish();

    Instance& m_instance;
    std::shared_ptr<const EvidenceByKey> m_byKey = std::make_shared<EvidenceByKey>();
    std::shared_ptr<const TriageReport> m_report;
    bool m_isWatchLater = false;
    Refresher<EvidenceByKey> m_merged{[this] { return prepareMerge(); }, [this] { publish(); }};
    std::unique_ptr<Job> m_job;
};

} // namespace kc::ui
