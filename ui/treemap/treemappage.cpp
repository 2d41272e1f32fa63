#include "ui/treemap/treemappage.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "ui/base/theme.h"
#include "ui/split/splitmenu.h"

#include <QBuffer>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>

namespace kc::ui {

TreemapPage::TreemapPage(Instance& instance)
    : m_instance(instance)
    , m_map(new TreemapView(instance))
    , m_prefixes(new PrefixModel(instance, this))
{
    m_measure->setObjectName("measure");
    m_measure->setAccessibleName(tr("Size of the tiles"));
    m_measure->addItems({tr("By memory"), tr("By key count")});
    m_legend->setTextFormat(Qt::RichText); // holds only our own words
    m_legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_breadcrumb->setSpacing(0);
    m_table->setObjectName("prefixTree");
    m_table->setAccessibleName(tr("Prefix tree"));
    m_table->setModel(m_prefixes);
    m_table->setItemDelegate(new CellDelegate(m_table));
    m_table->setUniformRowHeights(true);
    m_table->setIndentation(14);
    m_table->setExpandsOnDoubleClick(false);
    layOutColumns(*m_table->header(), PrefixModel::columns());

    QHBoxLayout* header = row({nullptr, m_measure, m_save});
    header->insertLayout(0, m_breadcrumb);
    QHBoxLayout* footer = row({m_legend, m_splitFamily, m_showKeys});
    footer->setStretch(0, 1);
    QVBoxLayout* map = column();
    map->addLayout(header);
    map->addWidget(m_map, 1);
    map->addLayout(footer);
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(Gap);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(makeCard(map));
    splitter->addWidget(makeCard(column({m_table})));
    splitter->setSizes({6500, 3500});
    setLayout(column({splitter}));

    connect(&instance.views(), &LedgerViews::treeChanged, this, &TreemapPage::adoptTree);
    connect(&instance.views(), &LedgerViews::queryChanged, this, &TreemapPage::showFilter);
    connect(&instance, &Instance::appearanceChanged, this, &TreemapPage::adoptTree);
    connect(m_measure, &QComboBox::currentIndexChanged, this, &TreemapPage::adoptTree);
    connect(m_map, &TreemapView::patternPicked, this, &TreemapPage::pick);
    connect(m_map, &TreemapView::patternOpened, this, &TreemapPage::open);
    connect(m_save, &QPushButton::clicked, this, &TreemapPage::savePicture);
    connect(m_showKeys, &QPushButton::clicked, this, &TreemapPage::ledgerWanted);
    connect(m_splitFamily, &QPushButton::clicked, this,
            [this] { emit m_instance.splitWanted(targetsUnder(*m_tree, markedPattern()).at(0)); });
    addSplitMenu(*m_table, instance, [this](const QPoint& position) {
        const QModelIndex index = m_table->indexAt(position);
        return index.isValid() ? targetsUnder(*m_tree, PrefixModel::patternAt(index)) : SplitTargets();
    });
    connect(m_table, &QTreeView::activated, this,
            [this](const QModelIndex& index) { open(PrefixModel::patternAt(index)); });
    connect(m_table, &QTreeView::expanded, this,
            [this](const QModelIndex& index) { m_expanded.insert(PrefixModel::patternAt(index)); });
    connect(m_table, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { m_expanded.erase(PrefixModel::patternAt(index)); });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& chosen) {
                if (!m_isSyncing && !chosen.isEmpty())
                    pick(PrefixModel::patternAt(chosen.first().topLeft()));
            });
    adoptTree();
}

// Every refresh brings a new tree with new ids, so the user's place is found again in it.
void TreemapPage::adoptTree()
{
    const auto old = std::exchange(m_tree, m_instance.views().tree());
    const auto carriedOver = [&](PatternId id) {
        return old && m_tree ? m_tree->counterpart(*old->trie(), id) : RootPattern;
    };
    const int scrolled = m_table->verticalScrollBar()->value();
    const std::set<PatternId> expanded = std::exchange(m_expanded, {});
    m_prefixes->setTree(m_tree, measure());
    for (const PatternId id : expanded)
        m_table->expand(m_prefixes->indexOf(carriedOver(id)));
    m_save->setEnabled(m_tree != nullptr);
    open(carriedOver(m_root));
    showLegend();
    showFilter();
    m_table->doItemsLayout();
    m_table->verticalScrollBar()->setValue(scrolled);
}

void TreemapPage::open(PatternId pattern)
{
    m_root = pattern;
    m_map->display(m_tree, m_root, measure());
    m_table->expand(m_prefixes->indexOf(pattern));
    showBreadcrumb();
}

void TreemapPage::pick(PatternId pattern)
{
    m_instance.filterByPattern(pattern == RootPattern ? std::nullopt : std::optional(m_tree->filter(pattern)));
    if (const PatternTree::Node& node = m_tree->node(pattern); node.total.keys == 1 && node.own.keys == 1)
        m_instance.selection().pick(node.largest[0]);
}

void TreemapPage::showBreadcrumb()
{
    while (const std::unique_ptr<QLayoutItem> item{m_breadcrumb->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (PatternId id = m_root;; id = m_tree->node(id).parent) {
        const QString name = id == RootPattern ? tr("All keys") : m_instance.label(m_tree->node(id));
        QPushButton* crumb =
            makeButton(withoutMnemonics(fontMetrics().elidedText(name, Qt::ElideLeft, 170)), "crumb", "link");
        crumb->setMinimumWidth(30);
        crumb->setEnabled(id != m_root);
        connect(crumb, &QPushButton::clicked, this, [this, id] {
            open(id);
            pick(id);
        });
        m_breadcrumb->insertWidget(0, crumb);
        if (id == RootPattern)
            break;
        m_breadcrumb->insertWidget(0, makeLabel(QStringLiteral("›"), "muted"));
    }
}

void TreemapPage::showLegend()
{
    QStringList entries;
    for (size_t index = 1; m_tree && index <= TypeFamilyCount; ++index) {
        const auto type = static_cast<KeyType>(index % TypeFamilyCount);
        if (m_tree->node(RootPattern).byType[familyIndex(type)].keys > 0)
            entries << QStringLiteral("<span style='color:%1'>●</span>&nbsp;%2")
                           .arg(colors::ofType(type).name(),
                                type == KeyType::Unknown ? tr("not known yet") : typeLabel(type));
    }
    m_legend->setText(entries.join("&nbsp;&nbsp; "));
    m_legend->setMinimumHeight(m_showKeys->sizeHint().height());
}

PatternId TreemapPage::markedPattern() const
{
    const auto& filter = m_instance.views().query().filter.pattern;
    return filter && m_tree ? m_tree->counterpart(*filter->trie, filter->id) : RootPattern;
}

void TreemapPage::showFilter()
{
    const PatternId marked = markedPattern();
    const SplitTargets targets = marked == RootPattern ? SplitTargets() : targetsUnder(*m_tree, marked);
    m_splitFamily->setVisible(targets.size() == 1 && targets[0].isFamily);
    m_showKeys->setVisible(marked != RootPattern);
    if (marked != RootPattern)
        m_showKeys->setText(tr("List %1 in the ledger ›").arg(formatKeyCount(m_tree->node(marked).total.keys)));
    m_map->mark(marked == RootPattern ? std::nullopt : std::optional(marked));
    const QScopedValueRollback syncing(m_isSyncing, true);
    m_table->setCurrentIndex(m_prefixes->indexOf(marked));
}

void TreemapPage::savePicture()
{
    askSavePath(
        this, tr("Save the treemap"), m_instance.suggestedFileName("treemap", "png"), [this](const QString& path) {
            m_instance.save(path, tr("the treemap"), [picture = m_map->picture()](ExportFile& file, const JobControl&) {
                QBuffer png;
                picture.save(&png, "PNG");
                return file.write(png.data().toStdString()).and_then([&] { return file.commit(); });
            });
        });
}

} // namespace kc::ui
