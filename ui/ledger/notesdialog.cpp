#include "ui/ledger/notesdialog.h"

#include "ui/session/worklist.h"

#include <ranges>

namespace kc::ui {

NotesDialog::NotesDialog(QWidget& parent, Instance& instance, const std::optional<NoteTarget>& target)
    : QDialog(&parent)
    , m_instance(instance)
    , m_database(instance.endpoint().database.value_or(0))
    , m_list(new CellTable("notes",
                           {{tr("Key or pattern"), 0, Qt::AlignLeft},
                            {tr("DB"), 3},
                            {tr("Owner"), 13, Qt::AlignLeft},
                            {tr("Note"), 22, Qt::AlignLeft},
                            {tr("Accepted"), 9, Qt::AlignLeft}}))
{
    setWindowTitle(tr("Owner and note"));
    m_list->setAccessibleName(m_listTitle->text());
    m_list->setFixedHeight(7 * CellDelegate::rowHeight(fontMetrics()));
    QPushButton* cancel = makeButton(tr("Close"), "closeNotes");
    m_remove->setAutoDefault(false);
    cancel->setAutoDefault(false);
    m_save->setDefault(true);
    QVBoxLayout* layout = column({m_problem, m_listTitle, m_list});
    layout->insertLayout(0, makeFields());
    layout->addLayout(row({m_remove, nullptr, cancel, m_save}));
    layout->setContentsMargins(16, 16, 16, 16);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    setLayout(layout);

    connect(m_target, &QLineEdit::textEdited, this, [this] {
        m_isEmptyName = false;
        showTarget();
    });
    for (QLineEdit* field : {m_owner, m_endpoint, m_text})
        connect(field, &QLineEdit::textEdited, this, [this] { m_isEdited = true; });
    connect(m_accepted, &QCheckBox::clicked, this, [this] { m_isEdited = true; });
    connect(m_list, &CellTable::rowPicked, this, [this](int row) { edit(m_listed.at(static_cast<size_t>(row))); });
    connect(m_save, &QPushButton::clicked, this, &NotesDialog::save);
    connect(m_remove, &QPushButton::clicked, this, [this] { store(NoteChange::removal(), false); });
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(&instance.views(), &LedgerViews::notesChanged, this, &NotesDialog::showNotes);
    instance.workList().reloadNotes();
    showNotes();
    if (target)
        edit(*target);
    (target ? m_owner : m_target)->setFocus();
}

QLayout* NotesDialog::makeFields()
{
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(Gap);
    grid->setVerticalSpacing(6);
    grid->setColumnMinimumWidth(1, fontMetrics().horizontalAdvance(u'0') * 66);
    const auto add = [&](QLineEdit* field, const char* objectName, const QString& label, const QString& hint) {
        field->setObjectName(objectName);
        field->setAccessibleName(label);
        field->setPlaceholderText(hint);
        grid->addWidget(makeLabel(label), grid->rowCount(), 0);
        grid->addWidget(field, grid->rowCount() - 1, 1);
    };
    add(m_target, "noteTarget", tr("Key or pattern"), tr("such as user:*:cart"));
    grid->addWidget(m_reach, grid->rowCount(), 1);
    add(m_owner, "noteOwner", tr("Owner"), tr("who answers for it"));
    add(m_endpoint, "noteEndpoint", tr("Related endpoint"), tr("the part of the application that uses it"));
    add(m_text, "noteText", tr("Note"), {});
    m_accepted->setObjectName("noteAccepted");
    grid->addWidget(m_accepted, grid->rowCount(), 1);
    return grid;
}

std::optional<NoteTarget> NotesDialog::typedTarget() const
{
    if (m_target->text().trimmed().isEmpty() && !m_isEmptyName)
        return std::nullopt;
    return NoteTarget::fromText(m_target->text(), m_database, m_instance.charset());
}

void NotesDialog::edit(const NoteTarget& target)
{
    if (!target.isPattern())
        m_database = target.database();
    m_target->setText(target.text(m_instance.charset()));
    m_isEmptyName = m_target->text().isEmpty();
    m_isEdited = false;
    showTarget();
}

// The fields follow the target until the user has typed in them.
void NotesDialog::showTarget()
{
    const std::optional<NoteTarget> target = typedTarget();
    const Note note = target ? m_instance.views().notes()->on(*target) : Note();
    if (target && !target->isPattern())
        m_reach->setText(tr("One key, in database %1. With a * it is a pattern.").arg(m_database));
    else
        m_reach->setText(tr("A pattern holds in every database, and its * is anything."));
    m_save->setEnabled(target.has_value());
    m_remove->setEnabled(note != Note());
    if (m_isEdited)
        return;
    m_loaded = target.transform([&](const NoteTarget& shown) { return std::pair(shown, note); });
    m_owner->setText(fromUtf8(note.owner));
    m_endpoint->setText(fromUtf8(note.endpoint));
    m_text->setText(fromUtf8(note.text));
    m_accepted->setChecked(note.accepted);
}

void NotesDialog::showNotes()
{
    const auto book = m_instance.views().notes();
    m_listed.assign_range(book->notes() | std::views::keys);
    m_list->setRowMaker(m_listed.size(), [this, book](size_t index) {
        const NoteTarget& target = m_listed.at(index);
        const Note note = book->on(target);
        return std::vector{Cell::name(target.text(m_instance.charset()).left(300)),
                           Cell::muted(target.isPattern() ? tr("all") : QString::number(target.database())),
                           Cell{fromUtf8(note.owner), fromUtf8(note.owner)},
                           Cell{fromUtf8(note.text), fromUtf8(note.text)}, Cell{note.accepted ? tr("yes") : QString()}};
    });
    m_listTitle->setVisible(!m_listed.empty());
    m_list->setVisible(!m_listed.empty());
    showTarget();
}

// Sends only what the user has changed, so that a change made elsewhere meanwhile is kept.
void NotesDialog::save()
{
    const Note before = m_loaded && m_loaded->first == typedTarget() ? m_loaded->second : Note();
    const auto changed = [](const QLineEdit* field, const std::string& was) {
        return field->text() == fromUtf8(was) ? std::nullopt : std::optional(field->text());
    };
    store({changed(m_owner, before.owner), changed(m_endpoint, before.endpoint), changed(m_text, before.text),
           m_accepted->isChecked() == before.accepted ? std::nullopt : std::optional(m_accepted->isChecked())},
          true);
}

void NotesDialog::store(const NoteChange& change, bool closes)
{
    const std::optional<NoteTarget> target = typedTarget();
    if (!target)
        return;
    m_instance.workList().changeNote(*target, change, *this, [this, closes](const Status& status) {
        m_problem->showProblem(status ? QString() : status.error().message);
        if (!status)
            return;
        m_isEdited = false;
        showTarget();
        if (closes)
            accept();
    });
}

void openNotes(QWidget& parent, Instance& instance, const std::optional<NoteTarget>& target)
{
    auto* dialog = new NotesDialog(parent, instance, target);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

} // namespace kc::ui
