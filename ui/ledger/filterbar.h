#pragma once

#include "ui/base/widgets.h"
#include "ui/session/instance.h"

#include <QLineEdit>

namespace kc::ui {

class FilterBar : public QWidget {
    Q_OBJECT
public:
    explicit FilterBar(Instance& instance);

private:
    KeyFilter typedFilter() const;
    void apply();
    void showFilter();
    void showOwners();

    Instance& m_instance;
    QLineEdit* m_text = new QLineEdit;
    QComboBox* m_type = new Choice;
    QLineEdit* m_minSize = new QLineEdit;
    QComboBox* m_severity = new Choice;
    QComboBox* m_priority = new Choice;
    QComboBox* m_owner = new Choice;
    QPushButton* m_pattern = makeButton({}, "patternFilter");
    QLabel* m_sizeProblem = makeLabel(tr("Write a size like 10 KiB"), "problem");
    QTimer m_typing;
};

} // namespace kc::ui
