#pragma once

#include "core/triage/keyevidence.h"
#include "ui/base/widgets.h"

namespace kc::ui {

// Who calls one key, with which commands, and whether it exists.
class KeyUseView : public QWidget {
    Q_OBJECT
public:
    explicit KeyUseView(const QString& objectName);

    void display(const QString& key, const KeyEvidence& evidence);

private:
    ElidedLabel* m_key = new ElidedLabel;
    ElidedLabel* m_commands = new ElidedLabel;
    ElidedLabel* m_clients = new ElidedLabel;
    ElidedLabel* m_exists = new ElidedLabel;
};

} // namespace kc::ui
