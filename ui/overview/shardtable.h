#pragma once

#include "ui/base/celltable.h"
#include "ui/base/widgets.h"
#include "ui/session/instance.h"

namespace kc::ui {

// Keys, memory and calls for each shard of a cluster, so that skew is plain.
class ShardTable : public QWidget {
    Q_OBJECT
public:
    explicit ShardTable(Instance& instance);

private:
    struct Figures {
        std::optional<int64_t> keys;
        std::optional<double> bytes;
        std::optional<double> calls;
    };

    Figures figuresOf(const Shard& shard) const;
    void showShards();

    Instance& m_instance;
    std::map<QString, double> m_callsAtFirst; // later readings include a scan's own commands
    ElidedLabel* m_skew = new ElidedLabel("muted");
    CellTable* m_table;
};

} // namespace kc::ui
