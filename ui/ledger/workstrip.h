#pragma once

#include "ui/base/widgets.h"
#include "ui/session/instance.h"

namespace kc::ui {

// Beneath the ledger: the selected key's priority with its whole reason, its note, and the way to its remedies.
class WorkStrip : public QWidget {
    Q_OBJECT
public:
    explicit WorkStrip(Instance& instance);

private:
    void showKey();

    Instance& m_instance;
    ElidedLabel* m_reason = new ElidedLabel;
    ElidedLabel* m_note = new ElidedLabel("muted");
    QPushButton* m_edit = makeButton(tr("Note…"), "editNote");
    QPushButton* m_remedy = makeButton(tr("Remedy ▾"), "rowRemedies");
};

} // namespace kc::ui
