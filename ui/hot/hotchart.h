#pragma once

#include "ui/session/instance.h"

#include <qcustomplot.h>

namespace kc::ui {

// Calls a second over time, reads above writes. The wheel zooms and dragging pans.
class HotChart : public QCustomPlot {
    Q_OBJECT
public:
    explicit HotChart(Instance& instance);

    void showView();
    QColor colorOf(const KeyRef& key) const; // invalid if the key has no line

protected:
    void showEvent(QShowEvent* event) override;

private:
    void assignColors(const HotView& view);
    void addLine(const HotView::Line& line);
    void followAxis(const QCPRange& range);
    void applyTheme();

    Instance& m_instance;
    std::array<QCPAxisRect*, 2> m_panes{};
    QCPMarginGroup* m_margins = new QCPMarginGroup(this);
    std::map<KeyRef, size_t> m_colorIndexes; // a key keeps its colour for as long as it has a line
    QHash<const QCPAbstractPlottable*, KeyRef> m_graphKeys;
    bool m_isSettingRange = false;
};

} // namespace kc::ui
