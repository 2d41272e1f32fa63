#pragma once

#include "core/journal/jobrecord.h"

#include <QWidget>

namespace kc::ui {

// The application between the source and the parts, with arrows for what the marker has it write and read.
class RouteDiagram : public QWidget {
public:
    RouteDiagram();

    void display(const JobRecord& job, bool areWritersStopped);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Box {
        QString title;
        QString detail;
        bool exists = true;
        bool isWritten = false;
        bool isRead = false;
    };

    void drawBox(QPainter& painter, const QRectF& area, const Box& box) const;
    void drawArrows(QPainter& painter, double application, double side, const Box& box) const;

    Box m_source;
    Box m_application;
    Box m_parts;
};

} // namespace kc::ui
