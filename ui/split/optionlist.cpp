#include "ui/split/optionlist.h"

#include "ui/base/widgets.h"

#include <QRadioButton>
#include <QStyle>

namespace kc::ui {

OptionList::OptionList(const char* objectName)
{
    setObjectName(objectName);
    setLayout(column());
    layout()->setSpacing(0);
    connect(&m_buttons, &QButtonGroup::idClicked, this, &OptionList::chosen);
}

void OptionList::setOptions(const std::vector<Option>& options)
{
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    const int indent = style()->pixelMetric(QStyle::PM_ExclusiveIndicatorWidth)
        + style()->pixelMetric(QStyle::PM_RadioButtonLabelSpacing);
    for (int index = 0; const Option& option : options) {
        auto* button = new QRadioButton(withoutMnemonics(option.title));
        button->setObjectName(objectName() + QString::number(index));
        button->setAccessibleDescription(option.explanation);
        button->setEnabled(option.isAvailable);
        button->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
        QLabel* explanation = makeParagraph(option.explanation, "muted");
        explanation->setContentsMargins(indent, 0, 0, Gap + 2);
        m_buttons.addButton(button, index++);
        layout()->addWidget(button);
        layout()->addWidget(explanation);
    }
}

void OptionList::setChosen(int index)
{
    if (QAbstractButton* button = m_buttons.button(index))
        button->setChecked(true);
}

} // namespace kc::ui
