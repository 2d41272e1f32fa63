#pragma once

#include "core/plan/plan.h"

#include <QBoxLayout>
#include <QLineEdit>

namespace kc::ui {

// A plan's groups, a line for each: its name, what it takes, and any TTL of its own.
class GroupEditor : public QWidget {
    Q_OBJECT
public:
    GroupEditor();

    void setGroups(const std::vector<Group>& groups);
    Result<std::vector<Group>> groups() const;

signals:
    void edited();

private:
    struct Line {
        QWidget* whole;
        QLineEdit* name;
        QLineEdit* patterns;
        QLineEdit* ttl;
    };

    void addLine(const Group& group);

    QVBoxLayout* m_layout;
    std::vector<Line> m_lines;
};

} // namespace kc::ui
