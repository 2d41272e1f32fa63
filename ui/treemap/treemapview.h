#pragma once

#include "ui/session/instance.h"
#include "ui/treemap/tilelayout.h"

#include <QWidget>

namespace kc::ui {

class TreemapView : public QWidget {
    Q_OBJECT
public:
    explicit TreemapView(Instance& instance);

    void display(std::shared_ptr<const PatternTree> tree, PatternId root, Measure measure);
    void mark(std::optional<PatternId> pattern);

    const std::vector<Tile>& tiles();
    QString title(const Tile& tile) const;
    QString describe(const Tile& tile) const;
    QImage picture();

signals:
    void patternPicked(PatternId pattern);
    void patternOpened(PatternId pattern);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void invalidate();
    void drawTile(QPainter& painter, const Tile& tile) const;
    const Tile* tileAt(const QPointF& position);
    int headerHeight() const { return fontMetrics().height() + 6; }

    Instance& m_instance;
    std::shared_ptr<const PatternTree> m_tree;
    PatternId m_root = RootPattern;
    Measure m_measure = Measure::Memory;
    std::optional<PatternId> m_marked;

    // Made when first needed, so that a hidden treemap costs nothing.
    std::optional<std::vector<Tile>> m_tiles;
    QImage m_picture;
    const Tile* m_hovered = nullptr;
};

} // namespace kc::ui
