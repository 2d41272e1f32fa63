#pragma once

#include "ui/base/cell.h"

#include <QTableView>

#include <functional>

namespace kc::ui {

using CellRows = std::vector<std::vector<Cell>>;
using RowMaker = std::function<std::vector<Cell>(size_t row)>;

class CellModel : public QAbstractTableModel {
public:
    CellModel(std::vector<Column> columns, QObject* parent);

    // Changes rows in place, so that the view keeps its scroll position.
    void setRows(CellRows rows);
    void setRowMaker(size_t count, RowMaker maker);

    void markSorted(int section, bool descending);

    const std::vector<Column>& columns() const { return m_columns; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<Column> m_columns;
    CellRows m_rows;
    RowMaker m_maker;
    size_t m_madeCount = 0;
    int m_sortedSection = -1;
    bool m_descending = false;
};

// A read-only table of up to a few hundred rows, at most one of them marked.
class CellTable : public QTableView {
    Q_OBJECT
public:
    CellTable(const char* objectName, const std::vector<Column>& columns);

    void setRows(CellRows rows, int markedRow = -1);
    // For a table with more rows: in place of setRows(), makes each one only when it is shown.
    void setRowMaker(size_t count, RowMaker maker) { m_model->setRowMaker(count, std::move(maker)); }
    void setEmptyText(const QString& text);
    // These give way, in this order, when the column that takes what is left would be too narrow to read.
    void setOptionalColumns(std::vector<int> sections) { m_optional = std::move(sections); }
    void markSorted(int section, bool descending) { m_model->markSorted(section, descending); }
    int rowsThatFit() const;
    void fitHeightToRows();

signals:
    void rowPicked(int row); // by the user

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    CellModel* m_model;
    QString m_emptyText;
    std::vector<int> m_optional;
};

} // namespace kc::ui
