#include "ui/overview/shardtable.h"

#include "core/base/units.h"

namespace kc::ui {
namespace {

Cell nameOf(const Deployment& deployment, const Shard& shard)
{
    Cell name = Cell::name(shard.primary.name);
    name.toolTip = QObject::tr("%1\nSlots: %2").arg(name.text, formatCount(static_cast<int64_t>(shard.owned.count())));
    for (const Node& replica : shard.replicas)
        name.toolTip += u'\n'
            + (shard.isHealthy(replica) ? QObject::tr("Replica %1") : QObject::tr("Replica %1, not usable"))
                  .arg(replica.name);
    if (!shard.primary.state)
        name = {QObject::tr("%1 · unreachable").arg(name.text),
                deployment.explain(shard.primary, shard.primary.state.error()), Cell::Look::Alert};
    return name;
}

struct Spread {
    double most = 0;
    double sum = 0;
    int count = 0;

    void add(std::optional<double> value)
    {
        most = std::max(most, value.value_or(0));
        sum += value.value_or(0);
        count += value ? 1 : 0;
    }
    QString skew() const { return QString::number(most * count / sum, 'f', 1); }
};

} // namespace

ShardTable::ShardTable(Instance& instance)
    : m_instance(instance)
    , m_table(new CellTable(
          "shards",
          {{tr("Primary"), 0, Qt::AlignLeft},
           {tr("Keys"), 10},
           {tr("Memory"), 12, Qt::AlignRight, tr("All that the primary uses.")},
           {tr("Calls/s"), 11, Qt::AlignRight,
            tr("On all the shard's nodes, from the hot watch. Before one, on its primary when you connected.")}}))
{
    for (const Shard& shard : instance.deployment().shards) {
        if (shard.primary.state && shard.primary.state->callsPerSecond)
            m_callsAtFirst[shard.primary.name] = static_cast<double>(*shard.primary.state->callsPerSecond);
    }
    m_skew->setObjectName("skew");
    m_table->setAccessibleName(tr("Shards"));
    m_table->setSelectionMode(QAbstractItemView::NoSelection);
    QHBoxLayout* heading = row({makeHeading(tr("Shards")), m_skew});
    heading->setStretch(1, 1);
    QVBoxLayout* contents = column({m_table});
    contents->insertLayout(0, heading);
    contents->setSpacing(2);
    setLayout(column({makeCard(contents)}));

    connect(&instance, &Instance::serverChanged, this, &ShardTable::showShards);
    connect(&instance.views(), &LedgerViews::totalsChanged, this, &ShardTable::showShards);
    connect(&instance.watch(), &WatchController::viewChanged, this, &ShardTable::showShards);
    showShards();
}

ShardTable::Figures ShardTable::figuresOf(const Shard& shard) const
{
    const QString& name = shard.primary.name;
    Figures figures;
    if (const auto& totals = m_instance.views().totals(); totals && totals->byNode.contains(name))
        figures.bytes = totals->byNode.at(name).bytes;
    if (const ServerState* state = shard.state()) {
        figures.keys = state->keyCount();
        if (state->usedMemory)
            figures.bytes = *state->usedMemory;
    }
    const auto& watched = m_instance.watch().view();
    if (const auto& calls = watched ? watched->ranking.shardCalls : m_callsAtFirst; calls.contains(name))
        figures.calls = calls.at(name);
    return figures;
}

void ShardTable::showShards()
{
    const Deployment& deployment = m_instance.deployment();
    std::vector<std::pair<const Shard*, Figures>> shards;
    Spread bytes;
    Spread calls;
    for (const Shard& shard : deployment.shards) {
        const Figures& figures = shards.emplace_back(&shard, figuresOf(shard)).second;
        bytes.add(figures.bytes);
        calls.add(figures.calls);
    }
    std::ranges::stable_sort(shards, std::greater(), [](const auto& entry) {
        return std::pair(!entry.first->primary.state, entry.second.bytes);
    });
    CellRows rows;
    for (const auto& [shard, figures] : shards) {
        rows.push_back({nameOf(deployment, *shard),
                        {figures.keys ? formatCount(*figures.keys) : QString()},
                        figures.bytes
                            ? Cell::amount(formatBytes(std::llround(*figures.bytes)), *figures.bytes, bytes.most)
                            : Cell(),
                        figures.calls ? Cell::amount(formatRate(*figures.calls), *figures.calls, calls.most) : Cell()});
    }
    m_table->setRows(std::move(rows));
    QStringList skews;
    if (bytes.sum > 0)
        skews << tr("the fullest holds %1× the mean").arg(bytes.skew());
    if (calls.most >= 10)
        skews << tr("the busiest serves %1×").arg(calls.skew());
    m_skew->setFullText(skews.join(QStringLiteral(" · ")));
}

} // namespace kc::ui
