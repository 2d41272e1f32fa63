#pragma once

#include "core/keys/thresholds.h"

#include <QColor>
#include <QHeaderView>
#include <QStyledItemDelegate>

namespace kc::ui {

// What one cell of a table shows. Every table in the window is drawn from these, by CellDelegate.
struct Cell {
    enum class Look { Plain, Muted, Name, Badge, Alert };

    QString text;
    QString toolTip;
    Look look = Look::Plain;
    QColor color;      // of a dot before the text, or of the badge
    double share = -1; // a bar behind the text

    static Cell name(const QString& text) { return {text, text, Look::Name}; }
    static Cell muted(const QString& text) { return {text, {}, Look::Muted}; }
    static Cell type(KeyType type);
    static Cell size(const KeyFacts& key, int64_t largest);
    static Cell ttl(int64_t ttlMs);
    static Cell severity(const KeyFacts& key, const Thresholds& thresholds);
    static Cell amount(const QString& text, double part, double whole);

    static constexpr int Role = Qt::UserRole;
    QVariant data(int role) const;
};

struct Column {
    QString title;
    int characters = 0; // its width; 0 takes what is left
    Qt::Alignment alignment = Qt::AlignRight;
    QString help;

    int width(const QFontMetrics& metrics) const;
    QVariant headerData(int role) const;
};

// Sets the widths of a header's sections.
void layOutColumns(QHeaderView& header, const std::vector<Column>& columns);

class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    static int rowHeight(const QFontMetrics& metrics) { return metrics.height() + 9; }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace kc::ui

Q_DECLARE_METATYPE(kc::ui::Cell)
