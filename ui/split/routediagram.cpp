#include "ui/split/routediagram.h"

#include "core/base/bytes.h"
#include "core/keys/keylabels.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"

#include <QPainter>

namespace kc::ui {

RouteDiagram::RouteDiagram()
{
    setFixedHeight(2 * fontMetrics().height() + 3 * Gap);
}

void RouteDiagram::display(const JobRecord& job, bool areWritersStopped)
{
    using enum MarkerState;
    const MarkerState marker = job.state.marker;
    const Phase phase = job.state.phase;
    QString source = QObject::tr("Source");
    if (phase == Phase::Retired || phase == Phase::Purged)
        source = phase == Phase::Retired ? QObject::tr("Source, parked") : QObject::tr("Source, deleted");
    m_source = {source, nameLabel(job.plan.source), phase != Phase::Purged, marker != Done && !areWritersStopped,
                marker <= Split};
    m_application = {QObject::tr("Application"), QObject::tr("marker: %1").arg(fromUtf8(markerName(marker)))};
    m_parts = {QObject::tr("Parts"), job.plan.summary(), phase != Phase::Planned && phase != Phase::RolledBack,
               marker != None && !areWritersStopped, marker >= Split};
    setAccessibleName(markerMeaning(marker));
    update();
}

void RouteDiagram::drawBox(QPainter& painter, const QRectF& area, const Box& box) const
{
    const bool isUsed = box.isRead || box.isWritten;
    painter.setPen(QPen(isUsed ? colors::accent() : colors::mix(colors::surface(), colors::muted(), 0.6), 1,
                        box.exists ? Qt::SolidLine : Qt::DashLine));
    painter.setBrush(colors::mix(colors::surface(), colors::accent(), isUsed ? 0.14 : 0));
    painter.drawRoundedRect(area, 6, 6);
    const QRectF upper(area.left() + 4, area.top(), area.width() - 8, area.height() / 2);
    painter.setFont(headingFont(1));
    painter.setPen(box.exists ? colors::text() : colors::muted());
    painter.drawText(upper, Qt::AlignHCenter | Qt::AlignBottom, box.title);
    painter.setFont(font());
    painter.setPen(colors::muted());
    painter.drawText(upper.translated(0, upper.height() + 1), Qt::AlignHCenter | Qt::AlignTop,
                     fontMetrics().elidedText(box.detail, Qt::ElideMiddle, qRound(upper.width())));
}

void RouteDiagram::drawArrows(QPainter& painter, double application, double side, const Box& box) const
{
    const auto draw = [&](double from, double to, double y, const QString& text, double textTop) {
        const double sense = to > from ? 1 : -1;
        const QPointF tip(to - 6 * sense, y);
        painter.setPen(QPen(colors::accent(), 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter.drawLine(QPointF(from + 6 * sense, y), tip);
        painter.drawPolyline(QPolygonF({tip + QPointF(-5 * sense, -4), tip, tip + QPointF(-5 * sense, 4)}));
        painter.drawText(QRectF(std::min(from, to), textTop, std::abs(to - from), fontMetrics().height()),
                         Qt::AlignCenter, text);
    };
    const double middle = height() / 2.0;
    if (box.isWritten)
        draw(application, side, middle - 6, QObject::tr("writes"), middle - 9 - fontMetrics().height());
    if (box.isRead)
        draw(side, application, middle + 6, QObject::tr("reads"), middle + 9);
}

void RouteDiagram::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const auto span = [this](double from, double to) {
        const auto xOf = [this](double share) { return qRound(share * (width() - 1)) + 0.5; };
        return QRectF(QPointF(xOf(from), 2.5), QPointF(xOf(to), height() - 2.5));
    };
    const QRectF source = span(0, 0.27);
    const QRectF application = span(0.39, 0.61);
    const QRectF parts = span(0.73, 1);
    drawBox(painter, source, m_source);
    drawBox(painter, application, m_application);
    drawBox(painter, parts, m_parts);
    drawArrows(painter, application.left(), source.right(), m_source);
    drawArrows(painter, application.right(), parts.left(), m_parts);
}

} // namespace kc::ui
