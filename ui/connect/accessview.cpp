#include "ui/connect/accessview.h"

#include "ui/base/theme.h"

namespace kc::ui {

AccessView::AccessView()
    : m_table(new CellTable("permissions",
                            {{tr("Commands"), 29, Qt::AlignLeft}, {tr("What that rules out"), 0, Qt::AlignLeft}}))
{
    m_summary->setObjectName("testSummary");
    m_problem->setObjectName("testProblem");
    m_table->setAccessibleName(tr("What the server permits"));
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    m_table->setEmptyText(tr("Test lists what this server permits, and what that rules out."));
    m_table->setMinimumHeight(6 * CellDelegate::rowHeight(fontMetrics()));
    QVBoxLayout* contents = column({m_summary, m_problem});
    contents->addWidget(m_table, 1);
    setLayout(column({makeCard(contents)}));
    showMessage({});
}

void AccessView::showMessage(const QString& text)
{
    m_summary->setText(text);
    m_summary->setVisible(!text.isEmpty());
    m_problem->clear();
    m_problem->hide();
    m_table->setRows({});
}

void AccessView::showProblem(const QString& text)
{
    showMessage({});
    m_problem->setText(text);
    m_problem->setVisible(!text.isEmpty());
}

void AccessView::showReport(const AccessReport& report)
{
    showMessage(report.summary);
    m_problem->setText(report.problems.mid(0, 2).join(u'\n'));
    m_problem->setToolTip(plainToolTip(report.problems.join(u'\n')));
    m_problem->setVisible(!report.problems.isEmpty());
    std::vector<Permission> permissions = report.permissions;
    std::ranges::stable_sort(permissions, {}, &Permission::isAllowed);
    CellRows rows;
    for (const Permission& permission : permissions) {
        const QString without = tr("Not available. %1").arg(permission.consequence);
        rows.push_back({{permission.commands, permission.commands, Cell::Look::Plain,
                         permission.isAllowed ? colors::ofSeries(2) : colors::warning()},
                        permission.isAllowed ? Cell::muted(tr("allowed")) : Cell{permission.consequence, without}});
    }
    m_table->setRows(std::move(rows));
}

} // namespace kc::ui
