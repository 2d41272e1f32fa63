#pragma once

#include "core/base/result.h"
#include "ui/base/widgets.h"

#include <QGridLayout>
#include <QLineEdit>

namespace kc::ui {

// Labelled fields, each tied to a value that outlives the form. A field that cannot be read says why beneath itself.
class Form : public QWidget {
    Q_OBJECT
public:
    struct Row {
        const char* objectName;
        QString label;
        QString hint;
        std::function<bool()> applies; // always, if empty; otherwise the row is hidden and its value left alone
    };

    Form();

    // `format` gives the value's text, and `parse` a Result with the value.
    template <typename T, typename Format, typename Parse>
    QLineEdit* addText(const Row& row, T& value, Format format, Parse parse)
    {
        QLineEdit* edit = makeEdit();
        addEditor(
            row, edit, [edit, &value, format] { edit->setText(format(value)); },
            [edit, &value, parse] {
                return parse(edit->text()).transform([&](const auto& parsed) { value = static_cast<T>(parsed); });
            });
        return edit;
    }

    // The items are in the order of the values, from 0.
    template <typename T>
    void addChoice(const Row& row, T& value, QComboBox* choice)
    {
        addEditor(
            row, choice, [choice, &value] { choice->setCurrentIndex(static_cast<int>(value)); },
            [choice, &value] {
                value = static_cast<T>(choice->currentIndex());
                return Status();
            });
        connect(choice, &QComboBox::activated, this, &Form::edited);
    }

    void addFlag(const Row& row, bool& value);
    void addEditor(const Row& row, QWidget* editor, std::function<void()> show, std::function<Status()> read);

    void showValues();
    // Reads every field that can be read, and fails with the first that cannot.
    Status readValues();

signals:
    void edited();

private:
    struct Field {
        Row row;
        QLabel* label;
        QWidget* editor;
        QLabel* note;
        std::function<void()> show;
        std::function<Status()> read;

        bool applies() const { return !row.applies || row.applies(); }
    };

    QLineEdit* makeEdit();
    static void showNote(const Field& field, const Status& status);

    QGridLayout* m_grid = new QGridLayout(this);
    std::vector<Field> m_fields;
};

} // namespace kc::ui
