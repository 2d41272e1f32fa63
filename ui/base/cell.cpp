#include "ui/base/cell.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"

#include <QHeaderView>
#include <QPainter>

namespace kc::ui {
namespace {

constexpr int Padding = 7;

} // namespace

Cell Cell::type(KeyType type)
{
    if (type == KeyType::Unknown)
        return {};
    return {.text = typeLabel(type), .color = colors::ofType(type)};
}

Cell Cell::size(const KeyFacts& key, int64_t largest)
{
    if (key.bytes < 0)
        return {.toolTip = explainAccuracy(key.accuracy)};
    Cell cell = amount(sizeLabel(key), static_cast<double>(key.bytes), static_cast<double>(largest));
    cell.toolTip = QObject::tr("%1 bytes\n%2").arg(formatCount(key.bytes), explainAccuracy(key.accuracy));
    return cell;
}

Cell Cell::ttl(int64_t ttlMs)
{
    return {.text = ttlLabel(ttlMs), .look = ttlMs < 0 ? Look::Muted : Look::Plain};
}

Cell Cell::severity(const KeyFacts& key, const Thresholds& thresholds)
{
    const Severity severity = thresholds.severity(key);
    return {severityLabel(severity), thresholds.reason(key), Look::Badge, colors::ofSeverity(severity)};
}

Cell Cell::amount(const QString& text, double part, double whole)
{
    return {.text = text, .share = whole > 0 ? std::min(1.0, part / whole) : 0};
}

QVariant Cell::data(int role) const
{
    switch (role) {
    case Qt::DisplayRole:
        return text;
    case Qt::ToolTipRole:
        return plainToolTip(toolTip);
    case Role:
        return QVariant::fromValue(*this);
    default:
        return {};
    }
}

QVariant Column::headerData(int role) const
{
    switch (role) {
    case Qt::DisplayRole:
        return title;
    case Qt::ToolTipRole:
        return plainToolTip(help);
    case Qt::TextAlignmentRole:
        return static_cast<int>(alignment | Qt::AlignVCenter);
    default:
        return {};
    }
}

int Column::width(const QFontMetrics& metrics) const
{
    return characters * metrics.horizontalAdvance(u'0') + 2 * Padding;
}

void layOutColumns(QHeaderView& header, const std::vector<Column>& columns)
{
    header.setStretchLastSection(false);
    header.setHighlightSections(false);

    for (int section = 0; const Column& column : columns) {
        if (column.characters == 0)
            header.setSectionResizeMode(section, QHeaderView::Stretch);
        else
            header.resizeSection(section, column.width(header.fontMetrics()));
        ++section;
    }
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const auto cell = index.data(Cell::Role).value<Cell>();
    const auto alignment = index.model()->headerData(index.column(), Qt::Horizontal, Qt::TextAlignmentRole).toInt();
    if (option.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, option.palette.highlight());
    if (cell.text.isEmpty())
        return;

    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    QRectF area = option.rect.adjusted(Padding, 0, -Padding, 0);
    QColor ink = cell.look == Cell::Look::Muted ? colors::muted() : colors::text();
    const auto translucent = [](QColor color) {
        color.setAlpha(44);
        return color;
    };
    if (cell.share > 0) {
        QRectF bar = area.adjusted(-3, 3, 3, -3);
        bar.setLeft(bar.right() - bar.width() * cell.share);
        painter->setBrush(translucent(colors::accent()));
        painter->drawRoundedRect(bar, 2, 2);
    }
    if (cell.look == Cell::Look::Badge) {
        QRectF pill = area.adjusted(0, 3, 0, -3);
        pill.setWidth(std::min<double>(area.width(), option.fontMetrics.horizontalAdvance(cell.text) + 2 * Padding));
        painter->setBrush(translucent(cell.color));
        painter->drawRoundedRect(pill, pill.height() / 2, pill.height() / 2);
        area.setLeft(area.left() + Padding);
        ink = cell.color;
    } else if (cell.look == Cell::Look::Alert) {
        ink = colors::danger();
    } else if (cell.color.isValid()) {
        painter->setBrush(cell.color);
        painter->drawEllipse(QPointF(area.left() + 4.5, area.center().y()), 4.5, 4.5);
        area.setLeft(area.left() + 15);
    }
    painter->setPen(ink);
    // The two ends of a name say the most about it.
    const auto elision = cell.look == Cell::Look::Name ? Qt::ElideMiddle : Qt::ElideRight;
    painter->drawText(area, alignment, option.fontMetrics.elidedText(cell.text, elision, qRound(area.width())));
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const
{
    return {4 * Padding, rowHeight(option.fontMetrics)};
}

} // namespace kc::ui
