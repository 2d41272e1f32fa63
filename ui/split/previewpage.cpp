#include "ui/split/previewpage.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/split/survey.h"
#include "ui/split/jobtext.h"

namespace kc::ui {
namespace {

enum PartColumn { SlotColumn = 3, NodeColumn };

int64_t largestBytes(const SplitPreview& preview)
{
    return preview.parts.empty() ? 0 : std::ranges::max_element(preview.parts, {}, &PartPreview::bytes)->bytes;
}

// How full the node is at the height of the job, if that is known.
std::optional<double> peakShare(const NodePreview& node)
{
    if (!node.usedBytes || node.limitBytes.value_or(0) <= 0)
        return std::nullopt;
    return static_cast<double>(*node.usedBytes + node.extraBytes) / static_cast<double>(*node.limitBytes);
}

} // namespace

PreviewPage::PreviewPage(const Instance& instance)
    : m_instance(instance)
    , m_progressCard(makeCard(column({makeHeading(tr("Reading the key. Nothing is written."), 1.15), m_progress})))
    , m_parts(new CellTable(
          "parts",
          {{tr("Part"), 0, Qt::AlignLeft},
           {tr("Length"), 11, Qt::AlignRight, tr("Elements, or a string's bytes. For a family, the mean.")},
           {tr("Memory"), 11},
           {tr("Slot"), 6},
           {tr("Node"), 17, Qt::AlignLeft}}))
    , m_nodes(new CellTable("nodes",
                            {{tr("Node"), 0, Qt::AlignLeft},
                             {tr("Parts"), 8},
                             {tr("In use"), 9},
                             {tr("Extra"), 9, Qt::AlignRight, tr("Until the old key is purged.")},
                             {tr("Limit"), 9, Qt::AlignRight,
                              tr("The least of maxmemory, the machine's memory and the job's own limit.")},
                             {tr("At most"), 10, Qt::AlignRight, tr("The share of the limit that will be in use.")}}))
{
    m_consequences->setObjectName("previewConsequences");
    m_collisions->setObjectName("previewCollisions");
    QVBoxLayout* remarks = column({m_warnings, makeHeading(tr("What will stop working")), m_consequences,
                                   makeHeading(tr("Name collisions")), m_collisions, nullptr});
    m_consequences->setContentsMargins(0, 0, 0, Gap);
    QHBoxLayout* cards = row({});
    cards->setSpacing(Gap);
    cards->addWidget(makeDetails(), 3);
    cards->addWidget(makeCard(column({makeScrolling(remarks)})), 2);
    QVBoxLayout* result = column({makeCard(row({m_count, m_largest, m_skew, m_slots, m_memory, m_time}))});
    result->setSpacing(Gap);
    result->addLayout(cards, 1);
    m_result = makePanel(result);

    QVBoxLayout* layout = column({m_problem, m_progressCard});
    layout->setSpacing(Gap);
    layout->addWidget(m_result, 1000);
    layout->addStretch(1);
    setLayout(layout);
    m_result->hide();
}

QWidget* PreviewPage::makeDetails()
{
    m_parts->setAccessibleName(tr("Parts"));
    m_nodes->setAccessibleName(tr("Memory by node"));
    m_nodes->setSelectionMode(QAbstractItemView::NoSelection);
    auto* pages = new QStackedWidget;
    for (QWidget* page : std::initializer_list<QWidget*>{m_parts, m_nodes, m_commands})
        pages->addWidget(page);
    pages->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    connect(m_tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    connect(m_chart, &PartChart::partPicked, this, [this](int index) {
        m_tabs->setCurrentIndex(0);
        m_parts->selectRow(index);
    });
    QVBoxLayout* details = column({makeHeading(tr("Memory of each part"))});
    details->setSpacing(4);
    details->addWidget(m_chart, 2);
    details->addWidget(m_tabs);
    details->addWidget(pages, 3);
    return makeCard(details);
}

void PreviewPage::showProgress(const SplitProgress& progress)
{
    m_problem->hide();
    m_result->hide();
    m_progressCard->show();
    m_progress->display(progress);
}

void PreviewPage::showProblem(const QString& text)
{
    m_progressCard->hide();
    m_problem->showProblem(text);
}

void PreviewPage::showPreview(const std::shared_ptr<const SplitPreview>& preview)
{
    QStringList blockers;
    for (const Error& blocker : preview->blockers) {
        const bool isReadOnly = blocker.message == readOnlyConnection().message;
        blockers << (isReadOnly ? readOnlyAdvice(m_instance.profile()) : blocker.message);
    }
    showProblem(blockers.join(u'\n'));
    showFigures(*preview);
    showParts(preview);
    showNodes(*preview);
    showRemarks(*preview);
    m_commands->setPlainText(preview->commands.join(u'\n'));
    m_chart->display(preview);
    m_result->show();
}

void PreviewPage::showFigures(const SplitPreview& preview)
{
    const QString length = lengthWithUnit({.length = preview.length, .type = preview.plan.type});
    m_count->display(formatCount(std::ssize(preview.parts)),
                     preview.plan.isFamily ? tr("for each of %1").arg(formatKeyCount(preview.sources))
                                           : tr("from %1").arg(length));
    m_largest->display(formatBytes(largestBytes(preview)),
                       preview.isSampled ? tr("scaled up from a sample") : tr("from every element"));
    m_skew->display(QStringLiteral("%1×").arg(preview.skew, 0, 'f', 2), tr("the largest over the mean"));
    m_slots->setVisible(preview.isCluster);
    m_slots->display(formatCount(static_cast<int64_t>(preview.slotCount)),
                     preview.nodes.size() == 1 ? tr("on one node") : tr("on %1 nodes").arg(preview.nodes.size()));
    std::optional<double> fullest;
    for (const NodePreview& node : preview.nodes)
        fullest = std::max(fullest, peakShare(node));
    m_memory->display(formatBytes(preview.extraBytes),
                      fullest ? tr("peak: %1 of the limit").arg(formatShare(*fullest)) : tr("until the purge"));
    m_time->display(preview.expectedTime < 1s ? tr("under 1 s") : formatDuration(preview.expectedTime),
                    tr("at the present load"));
}

void PreviewPage::showParts(const std::shared_ptr<const SplitPreview>& preview)
{
    const auto largest = static_cast<double>(largestBytes(*preview));
    m_parts->setRowMaker(preview->parts.size(), [this, preview, largest](size_t index) -> std::vector<Cell> {
        const PartPreview& part = preview->parts[index];
        return {Cell::name(m_instance.label(part.key)),
                {formatCount(part.length)},
                Cell::amount(formatBytes(part.bytes), static_cast<double>(part.bytes), largest),
                Cell::muted(QString::number(part.slot)),
                {part.node, part.node, Cell::Look::Muted}};
    });
    m_parts->setColumnHidden(SlotColumn, !preview->isCluster);
    m_parts->setColumnHidden(NodeColumn, !preview->isCluster);
}

void PreviewPage::showNodes(const SplitPreview& preview)
{
    const auto bytes = [](std::optional<int64_t> value) {
        return value ? Cell{formatBytes(*value)} : Cell::muted(tr("not known"));
    };
    CellRows rows;
    for (const NodePreview& node : preview.nodes) {
        const std::optional<double> peak = peakShare(node);
        rows.push_back({Cell::name(node.name),
                        {formatCount(node.parts)},
                        bytes(node.usedBytes),
                        bytes(node.extraBytes),
                        bytes(node.limitBytes),
                        peak ? Cell::amount(formatShare(*peak), *peak, 1) : Cell()});
    }
    m_nodes->setRows(std::move(rows));
}

void PreviewPage::showRemarks(const SplitPreview& preview)
{
    m_warnings->showCaution(paragraphs(preview.warnings));
    m_consequences->setText(preview.consequences.isEmpty() ? tr("Nothing that Keycleave knows of.")
                                                           : paragraphs(preview.consequences));
    QStringList taken;
    for (const std::string& name : preview.collisions)
        taken << m_instance.label(name);
    m_collisions->setText(taken.isEmpty() ? tr("None: every part's name is free.")
                                          : tr("These names are taken:\n%1").arg(taken.join(u'\n')));
}

} // namespace kc::ui
