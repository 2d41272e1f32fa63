#pragma once

#include "ui/base/cell.h"
#include "ui/session/instance.h"
#include "ui/treemap/tilelayout.h"

namespace kc::ui {

// The pattern tree as a table, in the treemap's order.
class PrefixModel : public QAbstractItemModel {
    Q_OBJECT
public:
    PrefixModel(const Instance& instance, QObject* parent);

    static std::vector<Column> columns();

    void setTree(std::shared_ptr<const PatternTree> tree, Measure measure);
    QModelIndex indexOf(PatternId id) const;
    static PatternId patternAt(const QModelIndex& index) { return static_cast<PatternId>(index.internalId()); }

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const std::vector<PatternId>& childrenOf(PatternId id) const;

    const Instance& m_instance;
    std::vector<Column> m_columns = columns();
    std::shared_ptr<const PatternTree> m_tree;
    Measure m_measure = Measure::Memory;
    mutable std::map<PatternId, std::vector<PatternId>> m_childrenByCount;
};

} // namespace kc::ui
