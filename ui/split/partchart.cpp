#include "ui/split/partchart.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <bit>
#include <cmath>
#include <span>

namespace kc::ui {
namespace {

constexpr double NarrowestBar = 2;
constexpr double WidestBar = 90;

} // namespace

PartChart::PartChart()
{
    setObjectName("partChart");
    setAccessibleName(tr("Chart of the parts' sizes. The table below gives the same numbers."));
    setMinimumHeight(90);
}

void PartChart::display(std::shared_ptr<const SplitPreview> preview)
{
    m_preview = std::move(preview);
    update();
}

QRectF PartChart::plotArea() const
{
    const int line = fontMetrics().height();
    return rect().adjusted(fontMetrics().horizontalAdvance(QStringLiteral("0000 MiB")) + 8, line / 2 + 1, 0, -line - 4);
}

std::vector<PartChart::Bar> PartChart::bars() const
{
    if (!m_preview)
        return {};
    const std::vector<PartPreview>& parts = m_preview->parts;
    const size_t count = std::min(parts.size(), static_cast<size_t>(std::max(1.0, plotArea().width() / NarrowestBar)));
    std::vector<Bar> bars;
    for (size_t index = 0; index < count; ++index) {
        const size_t first = index * parts.size() / count;
        const auto some = std::span(parts).subspan(first, (index + 1) * parts.size() / count - first);
        const auto [least, most] = std::ranges::minmax_element(some, {}, &PartPreview::bytes);
        bars.push_back({first, some.size(), first + static_cast<size_t>(most - some.begin()), least->bytes});
    }
    return bars;
}

void PartChart::paintEvent(QPaintEvent* /*event*/)
{
    const std::vector<Bar> shown = bars();
    if (shown.empty())
        return;
    const std::vector<PartPreview>& parts = m_preview->parts;
    const QRectF area = plotArea();
    // Quarters of a power of two are round numbers of KiB or MiB.
    const int64_t largest = std::max<int64_t>(4, std::ranges::max_element(parts, {}, &PartPreview::bytes)->bytes);
    const auto step = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(largest)) / 4);
    const int64_t top = (largest + step - 1) / step * step;
    const auto heightOf = [&](int64_t bytes) {
        return std::round(area.height() * static_cast<double>(bytes) / static_cast<double>(top));
    };

    QPainter painter(this);
    const double line = fontMetrics().height();
    painter.setPen(colors::muted());
    for (int64_t bytes = 0; bytes <= top; bytes += step) {
        const double y = area.bottom() - heightOf(bytes);
        painter.fillRect(QRectF(area.left(), y, area.width(), 1),
                         colors::mix(colors::surface(), colors::border(), 0.7));
        painter.drawText(QRectF(0, y - line / 2, area.left() - 8, line), Qt::AlignRight, formatBytes(bytes));
    }
    const auto nameOf = [&](const PartPreview& part) {
        return fontMetrics().elidedText(nameLabel(part.key), Qt::ElideLeft, qRound(area.width() / 2) - Gap);
    };
    const QRectF names(area.left(), area.bottom() + 4, area.width(), line);
    painter.drawText(names, parts.size() > 1 ? Qt::AlignLeft : Qt::AlignHCenter, nameOf(parts.front()));
    if (parts.size() > 1)
        painter.drawText(names, Qt::AlignRight, nameOf(parts.back()));

    const QColor solid = colors::ofSeries(0);
    const double pitch = area.width() / static_cast<double>(shown.size());
    const double gap = pitch < 5 ? 0 : std::max(std::round(pitch / 6), pitch - WidestBar);
    for (double x = area.left() + gap / 2; const Bar& bar : shown) {
        const auto fill = [&](int64_t bytes, const QColor& color) {
            const double height = std::max(1.0, heightOf(bytes));
            painter.fillRect(
                QRectF(std::round(x), area.bottom() - height, std::round(x + pitch - gap) - std::round(x), height),
                color);
        };
        fill(parts[bar.largest].bytes, colors::mix(colors::surface(), solid, 0.5));
        fill(bar.leastBytes, solid);
        x += pitch;
    }
}

std::optional<PartChart::Bar> PartChart::barAt(double x) const
{
    const std::vector<Bar> shown = bars();
    const double share = (x - plotArea().left()) / plotArea().width();
    if (shown.empty() || share < 0 || share >= 1)
        return std::nullopt;
    return shown[static_cast<size_t>(share * static_cast<double>(shown.size()))];
}

QString PartChart::describe(const Bar& bar) const
{
    const PartPreview& largest = m_preview->parts[bar.largest];
    if (bar.count == 1)
        return nameLabel(largest.key) + u'\n' + formatBytes(largest.bytes);
    return tr("%1 parts, of %2 to %3\nThe largest is %4")
        .arg(formatCount(static_cast<int64_t>(bar.count)), formatBytes(bar.leastBytes), formatBytes(largest.bytes),
             nameLabel(largest.key));
}

bool PartChart::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<Bar> bar = barAt(help->x());
    QToolTip::showText(help->globalPos(), bar ? plainToolTip(describe(*bar)) : QString(), this);
    return true;
}

void PartChart::mousePressEvent(QMouseEvent* event)
{
    if (const std::optional<Bar> bar = barAt(event->position().x()))
        emit partPicked(static_cast<int>(bar->largest));
}

} // namespace kc::ui
