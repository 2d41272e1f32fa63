#include "ui/base/flatstyle.h"

#include "ui/base/theme.h"

#include <QPainter>
#include <QStyleOption>

namespace kc::ui {

FlatStyle::FlatStyle()
    : QProxyStyle(QStringLiteral("Fusion"))
{
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const
{
    if (element != PE_IndicatorCheckBox && element != PE_IndicatorRadioButton) {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        return;
    }
    const bool isOn = option->state.testFlag(State_On);
    const QColor ink = colors::mix(colors::surface(), isOn ? colors::accent() : colors::muted(),
                                   option->state.testFlag(State_Enabled) ? 1 : 0.4);
    const QRectF box = QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5);
    const double radius = element == PE_IndicatorRadioButton ? box.width() / 2 : 3;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(ink);
    painter->setBrush(isOn ? ink : colors::surface());
    painter->drawRoundedRect(box, radius, radius);
    painter->translate(box.center());
    painter->scale(box.width() / 13, box.width() / 13);
    painter->setPen(QPen(colors::surface(), 1.7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter->setBrush(colors::surface());
    if (isOn && element == PE_IndicatorRadioButton)
        painter->drawEllipse(QPointF(), 1.7, 1.7);
    else if (isOn)
        painter->drawPolyline(QPolygonF({{-3.2, 0.2}, {-1, 2.5}, {3.2, -2.5}}));
    painter->restore();
}

} // namespace kc::ui
