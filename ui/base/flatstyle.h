#pragma once

#include <QProxyStyle>

namespace kc::ui {

// Fusion, with check boxes and radio buttons in the theme's colours. Its own have no visible outline on a dark palette.
class FlatStyle : public QProxyStyle {
public:
    FlatStyle();

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
};

} // namespace kc::ui
