#pragma once

#include "core/store/preferences.h"
#include "ui/base/widgets.h"

#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>

namespace kc::ui {

class ThresholdsDialog : public QDialog {
    Q_OBJECT
public:
    ThresholdsDialog(const Preferences& preferences, QWidget* parent);

    int64_t memoryBudget() const { return m_memoryBudget; }

    const Thresholds& thresholds() const { return m_thresholds; }
    void accept() override;

private:
    struct Field {
        QLineEdit* edit;
        int64_t* value;
        bool isSize;
    };

    QLineEdit* addField(const char* objectName, const QString& name, int64_t& value, bool isSize = false);
    void showValues();
    QString readValues();

    Thresholds m_thresholds;
    int64_t m_memoryBudget;
    std::vector<Field> m_fields;
    QCheckBox* m_strict = new QCheckBox(tr("Strict: a string over 10 KiB is big too"));
    QLabel* m_problem = makeParagraph({}, "problem");
};

} // namespace kc::ui
