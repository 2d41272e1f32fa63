#pragma once

#include "core/advice/advice.h"
#include "ui/base/widgets.h"

namespace kc::ui {

// One piece of advice, and the button that acts on it. The button's object name is "advice:" and the kind's name.
class AdviceCard : public QFrame {
    Q_OBJECT
public:
    explicit AdviceCard(AdviceKind kind);

    void display(const Advice& advice, int rank);

signals:
    void actionWanted(); // unless the action is to copy, which the card does itself

private:
    void copyCode();
    void showCode();

    Advice m_advice;
    QLabel* m_title = makeParagraph();
    QLabel* m_evidence = makeParagraph();
    QLabel* m_gain = makeParagraph();
    QLabel* m_cost = makeParagraph({}, "muted");
    QPushButton* m_action = makeButton({}, "");
    QPushButton* m_show = makeButton(tr("Show"), "", "link");
    QLabel* m_copied = makeLabel(tr("Copied"), "muted");
};

} // namespace kc::ui
