#include "ui/split/evidenceview.h"

#include "core/base/units.h"
#include "ui/split/jobtext.h"

namespace kc::ui {
namespace {

QString textOf(const JobEvent* event)
{
    if (!event || event->outcome == JobEvent::Outcome::Started)
        return {};
    return QStringLiteral("%1: %2").arg(timeText(event->time),
                                        event->text.isEmpty() ? outcomeCell(event->outcome).text : event->text);
}

} // namespace

EvidenceView::EvidenceView()
    : m_examples(new CellTable("differences",
                               {{QObject::tr("Part"), 0, Qt::AlignLeft},
                                {QObject::tr("Element"), 0, Qt::AlignLeft},
                                {QObject::tr("In the source"), 0, Qt::AlignLeft},
                                {QObject::tr("In the part"), 0, Qt::AlignLeft}}))
{
    m_family->setObjectName("familyCounts");
    m_examples->setAccessibleName(QObject::tr("Differences"));
    m_examples->setSelectionMode(QAbstractItemView::NoSelection);
    m_examples->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setLayout(column({m_evidence, m_family, m_figures, m_examples}));
    layout()->setSpacing(Gap + 4);
}

void EvidenceView::display(const JobRecord& job, Step step, const StepReport* report)
{
    showComparison(report ? report->comparison : std::nullopt, job.plan.type);
    showIfAny(*m_family, report && job.plan.isFamily ? familyText(report->keys) : QString());
    const JobEvent* event = lastEvent(job, step);
    const QString text = report ? report->evidence.join(u'\n') : textOf(event);
    if (report ? !report->error : event && event->outcome == JobEvent::Outcome::Done)
        m_evidence->showSuccess(text);
    else
        m_evidence->showNotice(text);
}

void EvidenceView::showComparison(const std::optional<Comparison>& comparison, KeyType type)
{
    m_figures->setVisible(comparison.has_value());
    m_examples->setVisible(comparison && !comparison->examples.empty());
    if (!comparison)
        return;
    const auto shown = std::ssize(comparison->examples);
    m_compared->display(formatCount(comparison->elements),
                        type == KeyType::String ? QObject::tr("bytes") : QObject::tr("elements"));
    m_parts->display(formatCount(comparison->parts));
    m_differences->display(formatCount(comparison->differences),
                           comparison->differences > shown ? QObject::tr("%1 listed below").arg(shown) : QString());
    CellRows rows;
    for (const Difference& difference : comparison->examples) {
        rows.push_back({Cell::name(difference.part), Cell::name(difference.element), Cell::name(difference.inSource),
                        Cell::name(difference.inPart)});
    }
    m_examples->setRows(std::move(rows));
    m_examples->fitHeightToRows();
}

} // namespace kc::ui
