#pragma once

#include "ui/browse/contentsview.h"

#include <QFormLayout>

namespace kc::ui {

// The selected key: its facts, and ways to look closer. Hidden while nothing is selected.
class KeyPanel : public QWidget {
    Q_OBJECT
public:
    explicit KeyPanel(Instance& instance);

private:
    void showState();
    void showFacts(const Selection::State& state);

    Instance& m_instance;
    QPlainTextEdit* m_name = new QPlainTextEdit;
    QFormLayout* m_facts = new QFormLayout;
    std::array<ElidedLabel*, 6> m_values{};
    QLabel* m_remark = makeParagraph({}, "muted");
    QLabel* m_error = makeParagraph({}, "problem");
    QPushButton* m_measure = makeButton(tr("Measure again"), "measureAgain");
    QPushButton* m_refine = makeButton(tr("Refine"), "refine");
    QPushButton* m_read = makeButton(tr("Read"), "read");
    QPushButton* m_split = makeButton(tr("Split…"), "split", "primary");
    QPushButton* m_cancel = makeButton(tr("Cancel"), "cancel");
    ContentsView* m_contents;
};

} // namespace kc::ui
