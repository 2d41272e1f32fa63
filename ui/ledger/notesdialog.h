#pragma once

#include "ui/base/celltable.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>

namespace kc::ui {

// Edits the note on a key or a pattern, above a list of all the connection's notes.
class NotesDialog : public QDialog {
    Q_OBJECT
public:
    NotesDialog(QWidget& parent, Instance& instance, const std::optional<NoteTarget>& target);

private:
    QLayout* makeFields();
    std::optional<NoteTarget> typedTarget() const;
    void edit(const NoteTarget& target);
    void showTarget();
    void showNotes();
    void store(const NoteChange& change, bool closes);
    void save();

    Instance& m_instance;
    int m_database;
    bool m_isEmptyName = false; // what an empty field stands for, when opened on that key
    bool m_isEdited = false;
    std::optional<std::pair<NoteTarget, Note>> m_loaded;
    std::vector<NoteTarget> m_listed;
    QLineEdit* m_target = new QLineEdit;
    QLabel* m_reach = makeLabel({}, "muted");
    QLineEdit* m_owner = new QLineEdit;
    QLineEdit* m_endpoint = new QLineEdit;
    QLineEdit* m_text = new QLineEdit;
    QCheckBox* m_accepted = new QCheckBox(tr("Accepted: known, and to be left as it is"));
    Callout* m_problem = new Callout("noteProblem");
    QLabel* m_listTitle = makeHeading(tr("This connection's notes"));
    CellTable* m_list;
    QPushButton* m_remove = makeButton(tr("Remove"), "removeNote");
    QPushButton* m_save = makeButton(tr("Save"), "saveNote", "primary");
};

void openNotes(QWidget& parent, Instance& instance, const std::optional<NoteTarget>& target);

} // namespace kc::ui
