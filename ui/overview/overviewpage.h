#pragma once

#include "ui/base/celltable.h"
#include "ui/session/instance.h"

namespace kc::ui {

class OverviewPage : public QWidget {
    Q_OBJECT
public:
    explicit OverviewPage(Instance& instance);

signals:
    void ledgerWanted();

private:
    void showTotals();
    void showWorst();
    void showFamilies();
    QString emptyText() const;

    Instance& m_instance;
    CellTable* m_types;
    CellTable* m_ttls;
    CellTable* m_worst;
    CellTable* m_families;
    std::vector<KeyType> m_listedTypes;
    std::vector<PatternFilter> m_listedFamilies;
};

} // namespace kc::ui
