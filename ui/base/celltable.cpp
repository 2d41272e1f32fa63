#include "ui/base/celltable.h"

#include "ui/base/theme.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>

namespace kc::ui {

CellModel::CellModel(std::vector<Column> columns, QObject* parent)
    : QAbstractTableModel(parent)
    , m_columns(std::move(columns))
{
}

void CellModel::setRows(CellRows rows)
{
    const int before = rowCount();
    const auto after = static_cast<int>(rows.size());
    if (after < before) {
        beginRemoveRows({}, after, before - 1);
        m_rows.resize(rows.size());
        endRemoveRows();
    } else if (after > before) {
        beginInsertRows({}, before, after - 1);
        m_rows.insert(m_rows.end(), rows.begin() + before, rows.end());
        endInsertRows();
    }
    m_rows = std::move(rows);
    if (after > 0)
        emit dataChanged(index(0, 0), index(after - 1, columnCount() - 1));
}

void CellModel::setRowMaker(size_t count, RowMaker maker)
{
    beginResetModel();
    m_madeCount = count;
    m_maker = std::move(maker);
    endResetModel();
}

void CellModel::markSorted(int section, bool descending)
{
    m_sortedSection = section;
    m_descending = descending;
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
}

int CellModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_maker ? m_madeCount : m_rows.size());
}

int CellModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant CellModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto row = static_cast<size_t>(index.row());
    const auto column = static_cast<size_t>(index.column());
    return m_maker ? m_maker(row).at(column).data(role) : m_rows[row].at(column).data(role);
}

QVariant CellModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    // The style's own arrow would be drawn over a title that is aligned to the right.
    Column column = m_columns[static_cast<size_t>(section)];
    if (section == m_sortedSection)
        column.title += m_descending ? QStringLiteral(" ↓") : QStringLiteral(" ↑");
    return column.headerData(role);
}

CellTable::CellTable(const char* objectName, const std::vector<Column>& columns)
    : m_model(new CellModel(columns, this))
{
    setObjectName(objectName);
    QTableView::setModel(m_model);
    setItemDelegate(new CellDelegate(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(CellDelegate::rowHeight(fontMetrics()));
    horizontalHeader()->setSectionsClickable(false);
    layOutColumns(*horizontalHeader(), columns);
    connect(this, &QTableView::pressed, this, [this](const QModelIndex& index) { emit rowPicked(index.row()); });
}

void CellTable::setRows(CellRows rows, int markedRow)
{
    m_model->setRows(std::move(rows));
    const bool scrolls = hasAutoScroll();
    setAutoScroll(false);
    selectionModel()->setCurrentIndex(m_model->index(markedRow, 0),
                                      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    setAutoScroll(scrolls);
}

void CellTable::setEmptyText(const QString& text)
{
    m_emptyText = text;
    viewport()->update();
}

int CellTable::rowsThatFit() const
{
    return std::max(1, viewport()->height() / verticalHeader()->defaultSectionSize());
}

void CellTable::fitHeightToRows()
{
    const int header = horizontalHeader()->isHidden() ? 0 : horizontalHeader()->sizeHint().height();
    setFixedHeight(header + verticalHeader()->length());
}

void CellTable::paintEvent(QPaintEvent* event)
{
    QTableView::paintEvent(event);
    if (m_model->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(colors::muted());
    painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, m_emptyText);
}

void CellTable::resizeEvent(QResizeEvent* event)
{
    constexpr int leastCharacters = 13;
    int room = viewport()->width() - leastCharacters * fontMetrics().horizontalAdvance(u'0');
    for (const Column& column : m_model->columns())
        room -= column.width(fontMetrics());
    for (const int section : m_optional) {
        setColumnHidden(section, room < 0);
        room += m_model->columns()[static_cast<size_t>(section)].width(fontMetrics());
    }
    QTableView::resizeEvent(event);
}

void CellTable::keyPressEvent(QKeyEvent* event)
{
    const int before = selectionModel()->hasSelection() ? currentIndex().row() : -1;
    QTableView::keyPressEvent(event);
    const int after = selectionModel()->hasSelection() ? currentIndex().row() : -1;
    if (after >= 0 && (after != before || event->key() == Qt::Key_Return))
        emit rowPicked(after);
}

} // namespace kc::ui
