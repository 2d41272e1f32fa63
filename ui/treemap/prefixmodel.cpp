#include "ui/treemap/prefixmodel.h"

#include "core/base/units.h"
#include "ui/base/theme.h"

namespace kc::ui {

PrefixModel::PrefixModel(const Instance& instance, QObject* parent)
    : QAbstractItemModel(parent)
    , m_instance(instance)
{
}

std::vector<Column> PrefixModel::columns()
{
    return {{tr("Pattern"), 0, Qt::AlignLeft}, {tr("Keys"), 9}, {tr("Memory"), 9}};
}

void PrefixModel::setTree(std::shared_ptr<const PatternTree> tree, Measure measure)
{
    beginResetModel();
    m_tree = std::move(tree);
    m_measure = measure;
    m_childrenByCount.clear();
    endResetModel();
}

const std::vector<PatternId>& PrefixModel::childrenOf(PatternId id) const
{
    const std::vector<PatternId>& byMemory = m_tree->node(id).children;
    if (m_measure == Measure::Memory)
        return byMemory;
    const auto [entry, isNew] = m_childrenByCount.try_emplace(id, byMemory);
    if (isNew)
        std::ranges::stable_sort(entry->second, std::greater(),
                                 [this](PatternId child) { return m_tree->node(child).total.keys; });
    return entry->second;
}

QModelIndex PrefixModel::indexOf(PatternId id) const
{
    if (!m_tree || id == RootPattern)
        return {};
    const std::vector<PatternId>& siblings = childrenOf(m_tree->node(id).parent);
    return createIndex(static_cast<int>(std::ranges::find(siblings, id) - siblings.begin()), 0, id);
}

QModelIndex PrefixModel::index(int row, int column, const QModelIndex& parent) const
{
    if (!hasIndex(row, column, parent))
        return {};
    return createIndex(row, column, childrenOf(patternAt(parent))[static_cast<size_t>(row)]);
}

QModelIndex PrefixModel::parent(const QModelIndex& child) const
{
    return child.isValid() ? indexOf(m_tree->node(patternAt(child)).parent) : QModelIndex();
}

int PrefixModel::rowCount(const QModelIndex& parent) const
{
    return m_tree && parent.column() <= 0 ? static_cast<int>(m_tree->node(patternAt(parent)).children.size()) : 0;
}

int PrefixModel::columnCount(const QModelIndex& /*parent*/) const
{
    return static_cast<int>(m_columns.size());
}

QVariant PrefixModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const PatternTree::Node& node = m_tree->node(patternAt(index));
    const Tally& all = m_tree->node(RootPattern).total;
    if (index.column() == 0) {
        Cell name = Cell::name(m_instance.label(node));
        name.color = colors::ofType(node.mainType());
        return name.data(role);
    }
    const bool isCount = index.column() == 1;
    Cell cell = isCount ? Cell::amount(formatCount(node.total.keys), static_cast<double>(node.total.keys),
                                       static_cast<double>(all.keys))
                        : Cell::amount(formatBytes(node.total.bytes), static_cast<double>(node.total.bytes),
                                       static_cast<double>(all.bytes));
    cell.toolTip = tr("%1 of the total").arg(formatShare(cell.share));
    if (isCount != (m_measure == Measure::KeyCount))
        cell.share = -1;
    return cell.data(role);
}

QVariant PrefixModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    return m_columns[static_cast<size_t>(section)].headerData(role);
}

} // namespace kc::ui
