#include "ui/ledger/workstrip.h"

#include "ui/ledger/notesdialog.h"
#include "ui/ledger/remedymenu.h"
#include "ui/ledger/workcells.h"

namespace kc::ui {

WorkStrip::WorkStrip(Instance& instance)
    : m_instance(instance)
{
    m_reason->setObjectName("workReason");
    m_note->setObjectName("workNote");
    QVBoxLayout* lines = column({m_reason, m_note});
    lines->setSpacing(1);
    QHBoxLayout* contents = row({m_edit, m_remedy});
    contents->insertLayout(0, lines, 1);
    setLayout(contents);

    Selection& selection = instance.selection();
    connect(m_edit, &QPushButton::clicked, this, [this, &selection] {
        if (const auto& state = selection.state())
            openNotes(*parentWidget(), m_instance, NoteTarget::ofKey(state->key));
    });
    onMenuWanted(*m_remedy, [this, &selection](QMenu& menu) {
        if (const auto& state = selection.state())
            addRemedies(menu, *parentWidget(), m_instance, {state->key});
    });
    connect(&selection, &Selection::keyChanged, this, &WorkStrip::showKey);
    connect(&selection, &Selection::stateChanged, this, &WorkStrip::showKey);
    connect(&instance.views(), &LedgerViews::keysChanged, this, &WorkStrip::showKey);
    connect(&instance.views(), &LedgerViews::notesChanged, this, &WorkStrip::showKey);
    showKey();
}

// It stays while no key is picked, or it would cover the row that was just clicked.
void WorkStrip::showKey()
{
    const auto& state = m_instance.selection().state();
    const bool hasKey = state && state->facts && !state->facts->gone;
    m_edit->setEnabled(hasKey);
    m_remedy->setEnabled(hasKey);
    m_reason->setVisible(hasKey);
    if (!hasKey) {
        m_note->setFullText(tr("Pick a key for its reason, note and remedies."));
        return;
    }
    const std::optional<KeyActivity> known = m_instance.views().activity().of(state->key);
    const KeyActivity* activity = known ? &*known : nullptr;
    const Thresholds& thresholds = m_instance.thresholds();
    const Priority priority = priorityOf(*state->facts, activity, thresholds);
    m_reason->setFullText(priority == Priority::None ? tr("No priority: not big, and not seen to be hot or slow")
                                                     : fromUtf8(priorityName(priority)) + ": "
                                  + fullReason(*state->facts, activity, thresholds));
    const QString note = noteSummary(m_instance.views().notes()->about(state->key.database, state->key.name));
    m_note->setFullText(note.isEmpty() ? tr("No owner or note") : note);
}

} // namespace kc::ui
