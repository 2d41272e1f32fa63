#include "ui/base/form.h"

#include <QCheckBox>

namespace kc::ui {

Form::Form()
{
    m_grid->setContentsMargins({});
    m_grid->setHorizontalSpacing(Gap);
    m_grid->setVerticalSpacing(5);
    m_grid->setColumnMinimumWidth(0, fontMetrics().horizontalAdvance(u'0') * 16);
    m_grid->setColumnStretch(1, 1);
}

QLineEdit* Form::makeEdit()
{
    auto* edit = new QLineEdit;
    connect(edit, &QLineEdit::textEdited, this, &Form::edited);
    return edit;
}

void Form::addFlag(const Row& row, bool& value)
{
    auto* box = new QCheckBox(row.label);
    addEditor(
        {row.objectName, {}, row.hint, row.applies}, box, [box, &value] { box->setChecked(value); },
        [box, &value] {
            value = box->isChecked();
            return Status();
        });
    connect(box, &QCheckBox::clicked, this, &Form::edited);
}

void Form::addEditor(const Row& row, QWidget* editor, std::function<void()> show, std::function<Status()> read)
{
    const Field field{row, makeLabel(row.label), editor, makeParagraph(), std::move(show), std::move(read)};
    editor->setObjectName(row.objectName);
    editor->setAccessibleName(row.label);
    field.note->setObjectName(editor->objectName() + "Note");
    const int line = 2 * static_cast<int>(m_fields.size());
    if (row.label.isEmpty()) {
        m_grid->addWidget(editor, line, 0, 1, 2);
        m_grid->addWidget(field.note, line + 1, 0, 1, 2);
    } else {
        m_grid->addWidget(editor, line, 1, qobject_cast<QComboBox*>(editor) ? Qt::AlignLeft : Qt::Alignment());
        m_grid->addWidget(field.note, line + 1, 1);
    }
    m_grid->addWidget(field.label, line, 0);
    field.note->setContentsMargins(0, 0, 0, 4);
    m_fields.push_back(field);
}

void Form::showNote(const Field& field, const Status& status)
{
    const QString text = status ? field.row.hint : status.error().message;
    showIfAny(*field.note, field.applies() ? text : QString());
    setRole(*field.note, status ? "muted" : "fault");
    if (qobject_cast<QLineEdit*>(field.editor))
        setRole(*field.editor, status ? "" : "fault");
}

void Form::showValues()
{
    for (const Field& field : m_fields) {
        field.show();
        field.label->setVisible(field.applies() && !field.row.label.isEmpty());
        field.editor->setVisible(field.applies());
        showNote(field, {});
    }
}

Status Form::readValues()
{
    Status first;
    for (const Field& field : m_fields) {
        if (!field.applies())
            continue;
        const Status status = field.read();
        showNote(field, status);
        if (first && !status) {
            const QString prefix = field.row.label.isEmpty() ? QString() : field.row.label + ": ";
            first = fail(Error::Kind::Invalid, prefix + status.error().message);
        }
    }
    return first;
}

} // namespace kc::ui
