#pragma once

#include <QWidget>

namespace kc::ui {

// A stacked bar of the server's memory, with its legend beneath.
class MemoryBar : public QWidget {
    Q_OBJECT
public:
    struct Part {
        QString name;
        int64_t bytes = 0;
        QColor color;
        QString help;
    };

    MemoryBar();
    void setParts(std::vector<Part> parts);
    const std::vector<Part>& parts() const { return m_parts; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<Part> m_parts;
    std::vector<std::pair<QRectF, QString>> m_helpAreas;
};

} // namespace kc::ui
