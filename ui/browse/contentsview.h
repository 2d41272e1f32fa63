#pragma once

#include "core/browse/valueformat.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

#include <QPlainTextEdit>

namespace kc::ui {

// One page of the selected key's contents, and one of its values in full.
class ContentsView : public QWidget {
    Q_OBJECT
public:
    explicit ContentsView(Instance& instance);

private:
    void showPage();
    void showElement(int row);
    void showValue();
    const ScannedElement* shownElement() const;
    std::string_view bytesOf(const ScannedElement& element) const;
    KeyType type() const;

    Instance& m_instance;
    CellTable* m_elements;
    QPlainTextEdit* m_value = new QPlainTextEdit;
    QComboBox* m_format = new Choice;
    ElidedLabel* m_position = new ElidedLabel("muted");
    QPushButton* m_first = makeButton(tr("First"), "firstPage");
    QPushButton* m_next = makeButton(tr("Next"), "nextPage");
    int m_row = 0;
};

} // namespace kc::ui
