#include "ui/browse/examinationview.h"

#include "core/keys/keylabels.h"
#include "ui/remedy/remedydialog.h"
#include "ui/session/evidence.h"

namespace kc::ui {

ExaminationView::ExaminationView(Instance& instance)
    : m_instance(instance)
{
    m_summary->setObjectName("examinationSummary");
    m_traffic->setObjectName("trafficRemark");
    QHBoxLayout* status = row({m_summary, m_again, m_cancel});
    status->setStretch(0, 1);
    QVBoxLayout* layout = column({m_problem, m_traffic});
    layout->insertLayout(0, status);
    layout->addWidget(m_details, 1000);
    layout->addWidget(m_advice, 1000);
    layout->addStretch(1);
    setLayout(layout);

    // Keys that are only passed on the way down a table are left alone.
    m_rest.setSingleShot(true);
    m_rest.setInterval(200ms);
    Selection& selection = instance.selection();
    connect(&m_rest, &QTimer::timeout, this, &ExaminationView::examineIfDue);
    connect(&selection, &Selection::stateChanged, this, &ExaminationView::showState);
    connect(&instance, &Instance::appearanceChanged, this, &ExaminationView::showState);
    connect(&instance.evidence(), &Evidence::changed, this, &ExaminationView::showState);
    connect(m_again, &QPushButton::clicked, this, [&selection] { selection.examine(Selection::Extent::Brief); });
    connect(m_cancel, &QPushButton::clicked, &selection, &Selection::cancel);
    connect(m_details, &DetailsView::wholeWanted, this, [&selection] { selection.examine(Selection::Extent::Whole); });
    connect(m_details, &DetailsView::groupsWanted, this, [this] { act(AdviceKind::SplitByGroups); });
    connect(m_advice, &AdviceView::actionWanted, this, &ExaminationView::act);
}

void ExaminationView::setShowsAdvice(bool showsAdvice)
{
    m_showsAdvice = showsAdvice;
    showState();
}

void ExaminationView::showEvent(QShowEvent* /*event*/)
{
    showState();
}

void ExaminationView::examineIfDue()
{
    const auto& state = m_instance.selection().state();
    if (isVisible() && state && !state->wasExamined)
        m_instance.selection().examine(Selection::Extent::Brief);
}

void ExaminationView::diagnose()
{
    m_diagnosis.reset();
    const auto& state = m_instance.selection().state();
    if (!state || !state->profile)
        return;
    const EvidenceByKey& all = *m_instance.evidence().byKey();
    const auto seen = all.find(state->key);
    m_diagnosis.emplace(*state->profile, seen == all.end() ? KeyEvidence() : seen->second, m_instance.thresholds(),
                        m_instance.charset());
}

void ExaminationView::showState()
{
    const auto& state = m_instance.selection().state();
    if (!isVisible() || !state)
        return;
    const bool isIdle = state->activity.isEmpty();
    if (!state->wasExamined && !m_rest.isActive())
        m_rest.start();
    diagnose();

    QString summary = state->activity;
    if (isIdle && state->facts && !state->facts->gone) {
        QStringList facts{typeLabel(state->facts->type), sizeLabel(*state->facts), lengthWithUnit(*state->facts)};
        facts.removeAll(QString());
        summary = facts.join(" · ");
    }
    m_summary->setFullText(summary);
    m_again->setVisible(isIdle && state->wasExamined);
    m_cancel->setVisible(!isIdle);
    m_problem->showProblem(state->error);
    showIfAny(*m_traffic,
              m_diagnosis && m_diagnosis->calls() <= 0
                  ? tr("No call to it has been seen. Triage or a hot watch adds its traffic to what is shown here.")
                  : QString());
    m_details->setVisible(m_diagnosis && !m_showsAdvice);
    m_advice->setVisible(m_diagnosis && m_showsAdvice);
    if (m_diagnosis && m_showsAdvice)
        m_advice->display(*m_diagnosis);
    else if (m_diagnosis)
        m_details->display(*m_diagnosis);
}

void ExaminationView::act(AdviceKind kind)
{
    if (!m_diagnosis)
        return;
    SplitTarget target{m_diagnosis->profile.key};
    if (const std::optional<RemedyKind> remedy = remedyFor(kind)) {
        openRemedy(*this, m_instance, {.kind = *remedy, .keys = {target.key}});
        return;
    }
    if (kind == AdviceKind::SplitByGroups)
        target.groups = m_diagnosis->proposal.forPlan();
    emit m_instance.splitWanted(target);
}

} // namespace kc::ui
