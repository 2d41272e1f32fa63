#pragma once

#include "core/triage/keyevidence.h"

#include <QObject>

#include <memory>

namespace kc::ui {

class Instance;

// What triage and hot watches have shown of the keys of one tab.
class Evidence : public QObject {
    Q_OBJECT
public:
    explicit Evidence(Instance& /*instance*/) {}

    const std::shared_ptr<const EvidenceByKey>& byKey() const { return m_byKey; }

signals:
    void changed();

private:
    std::shared_ptr<const EvidenceByKey> m_byKey = std::make_shared<EvidenceByKey>();
};

} // namespace kc::ui
