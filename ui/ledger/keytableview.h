#pragma once

#include "ui/base/celltable.h"
#include "ui/session/instance.h"

#include <QScrollBar>

namespace kc::ui {

// The ledger's rows. Qt's views spend memory and time on every row of their model, so the table here holds only the
// rows on screen, and a scroll bar of our own moves that window over the millions.
class KeyTableView : public QWidget {
    Q_OBJECT
public:
    explicit KeyTableView(Instance& instance);

    void setEmptyText(const QString& text) { m_table->setEmptyText(text); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showView();
    void chooseColumns();
    bool hasValues(KeyColumn column) const;
    void showWindow();
    std::vector<Cell> cellsOf(const KeyView& view, KeyId id) const;
    void sortBy(int section);
    void pickRow(int row);
    bool moveSelection(int key);
    std::optional<int> selectedRow() const;
    void scrollTo(int row);

    Instance& m_instance;
    CellTable* m_table;
    QScrollBar* m_scrollBar = new QScrollBar(Qt::Vertical);
    KeyQuery m_shownQuery;
    std::optional<KeyId> m_selectedId; // known once the selected key has been on screen
    int m_wheelRest = 0;
};

} // namespace kc::ui
