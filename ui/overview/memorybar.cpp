#include "ui/overview/memorybar.h"

#include "core/base/units.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"

#include <QHelpEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>

namespace kc::ui {
namespace {

constexpr int BarHeight = 14;
constexpr int LegendGap = 8;

} // namespace

MemoryBar::MemoryBar()
{
    setFixedHeight(BarHeight + LegendGap + 2 * fontMetrics().height());
}

void MemoryBar::setParts(std::vector<Part> parts)
{
    m_parts = std::move(parts);
    std::erase_if(m_parts, [](const Part& part) { return part.bytes <= 0; });
    QStringList spoken;
    for (const Part& part : m_parts)
        spoken << part.name + u' ' + formatBytes(part.bytes);
    setAccessibleName(spoken.join(", "));
    update();
}

bool MemoryBar::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto area =
        std::ranges::find_if(m_helpAreas, [&](const auto& item) { return item.first.contains(help->pos()); });
    QToolTip::showText(help->globalPos(), area == m_helpAreas.end() ? QString() : plainToolTip(area->second), this);
    return true;
}

void MemoryBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QPainterPath outline;
    outline.addRoundedRect(QRectF(0, 0, width(), BarHeight), 4, 4);
    double total = 0;
    for (const Part& part : m_parts)
        total += static_cast<double>(part.bytes);

    m_helpAreas.clear();
    const int lineHeight = fontMetrics().height();
    const int slot = std::min(width() / std::max(1, static_cast<int>(m_parts.size())), 13 * lineHeight);
    QRectF segment(0, 0, 0, BarHeight);
    QRectF legend(0, BarHeight + LegendGap, slot, 2 * lineHeight);
    for (const Part& part : m_parts) {
        segment = {segment.right(), 0, width() * static_cast<double>(part.bytes) / total, BarHeight};
        QPainterPath piece;
        piece.addRect(segment);
        painter.fillPath(outline.intersected(piece), part.color);

        painter.setPen(Qt::NoPen);
        painter.setBrush(part.color);
        painter.drawEllipse(QPointF(legend.left() + 4.5, legend.top() + lineHeight / 2.0), 4.5, 4.5);
        const QRectF words = legend.adjusted(15, 0, -6, 0);
        painter.setPen(colors::muted());
        painter.drawText(words, Qt::AlignTop,
                         fontMetrics().elidedText(part.name, Qt::ElideRight, qRound(words.width())));
        painter.setPen(colors::text());
        painter.drawText(words, Qt::AlignBottom, formatBytes(part.bytes));

        const QString help = part.name + u'\n' + part.help;
        m_helpAreas.emplace_back(segment, help);
        m_helpAreas.emplace_back(legend, help);
        legend.translate(slot, 0);
    }
}

} // namespace kc::ui
