#pragma once

#include "ui/browse/advicecard.h"

namespace kc::ui {

// What to do about a key, the weightiest first.
class AdviceView : public QWidget {
    Q_OBJECT
public:
    AdviceView();

    void display(const Diagnosis& diagnosis);

signals:
    void actionWanted(kc::AdviceKind kind);

private:
    AdviceCard& cardFor(AdviceKind kind);

    Callout* m_verdict = new Callout("adviceVerdict");
    QVBoxLayout* m_list = column();
    // They are kept, so that new evidence does not take a button from under the pointer or the focus.
    std::map<AdviceKind, AdviceCard*> m_cards;
};

} // namespace kc::ui
