#pragma once

#include "core/topology/access.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"

namespace kc::ui {

// The outcome of a connection's test: what the server permits, and what the rest rules out.
class AccessView : public QWidget {
    Q_OBJECT
public:
    AccessView();

    void showMessage(const QString& text);
    void showProblem(const QString& text);
    void showReport(const AccessReport& report);

private:
    QLabel* m_summary = makeParagraph();
    QLabel* m_problem = makeParagraph({}, "problem");
    CellTable* m_table;
};

} // namespace kc::ui
