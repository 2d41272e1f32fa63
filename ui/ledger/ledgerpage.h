#pragma once

#include "ui/ledger/filterbar.h"
#include "ui/ledger/keytableview.h"

namespace kc::ui {

class LedgerPage : public QWidget {
    Q_OBJECT
public:
    explicit LedgerPage(Instance& instance);

signals:
    void thresholdsWanted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void offerRemedies(QMenu& menu);
    void showCount();
    void exportAs(ExportFormat format);

    Instance& m_instance;
    KeyTableView* m_table;
    ElidedLabel* m_count = new ElidedLabel("muted");
    QPushButton* m_remedies = makeButton(tr("Remedy all ▾"), "selectionRemedies");
    QPushButton* m_csv = makeButton(tr("Export CSV…"), "exportCsv");
    QPushButton* m_json = makeButton(tr("Export JSON…"), "exportJson");
};

} // namespace kc::ui
