#pragma once

#include "core/split/preview.h"

#include <QWidget>

namespace kc::ui {

// The memory of each part, as bars. Where there are more parts than room, a bar stands for several: it is solid up to
// the smallest of them and pale up to the largest, so that no outlier is averaged away.
class PartChart : public QWidget {
    Q_OBJECT
public:
    struct Bar {
        size_t first = 0;
        size_t count = 0;
        size_t largest = 0; // the part
        int64_t leastBytes = 0;
    };

    PartChart();

    void display(std::shared_ptr<const SplitPreview> preview);
    std::vector<Bar> bars() const;

signals:
    void partPicked(int index);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF plotArea() const;
    std::optional<Bar> barAt(double x) const;
    QString describe(const Bar& bar) const;

    std::shared_ptr<const SplitPreview> m_preview;
};

} // namespace kc::ui
