#include "ui/browse/adviceview.h"

#include "core/advice/profilelabels.h"

namespace kc::ui {

AdviceView::AdviceView()
{
    setObjectName("advice");
    QVBoxLayout* layout = column({m_verdict});
    layout->addLayout(m_list);
    layout->addStretch(1);
    layout->setContentsMargins(0, 0, 4, 0);
    setLayout(column({makeScrolling(layout)}));
}

AdviceCard& AdviceView::cardFor(AdviceKind kind)
{
    AdviceCard*& card = m_cards[kind];
    if (!card) {
        card = new AdviceCard(kind);
        connect(card, &AdviceCard::actionWanted, this, [this, kind] { emit actionWanted(kind); });
    }
    return *card;
}

void AdviceView::display(const Diagnosis& diagnosis)
{
    const std::vector<Advice> ranked = advise(diagnosis);
    m_verdict->showNotice(verdictLabel(diagnosis, ranked));
    QWidget* previous = m_verdict;
    for (int place = 0; const Advice& advice : ranked) {
        AdviceCard& card = cardFor(advice.kind);
        if (m_list->indexOf(&card) != place) {
            m_list->removeWidget(&card);
            m_list->insertWidget(place, &card);
        }
        card.display(advice, ++place);
        for (QPushButton* button : card.findChildren<QPushButton*>(Qt::FindDirectChildrenOnly))
            setTabOrder(std::exchange(previous, button), button);
    }
    for (const auto& [kind, card] : m_cards)
        card->setVisible(std::ranges::contains(ranked, kind, &Advice::kind));
}

} // namespace kc::ui
