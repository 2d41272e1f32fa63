#include "ui/hot/hotpage.h"

#include "core/base/units.h"
#include "core/report/exports.h"
#include "ui/base/theme.h"
#include "ui/hot/hotchart.h"
#include "ui/split/splitmenu.h"

namespace kc::ui {
namespace {

constexpr size_t RowsShown = 100;

} // namespace

HotPage::HotPage(Instance& instance, std::function<Pace()> pace)
    : m_instance(instance)
    , m_pace(std::move(pace))
    , m_chart(new HotChart(instance))
    , m_table(new CellTable("hotKeys",
                            {{tr("Key"), 0, Qt::AlignLeft},
                             {tr("DB"), 4},
                             {tr("Calls/s"), 14, Qt::AlignRight, tr("The mean over the time that the chart shows.")},
                             {tr("Reads/s"), 9},
                             {tr("Writes/s"), 9},
                             {tr("Share"), 7, Qt::AlignRight, tr("Of all the calls that its server or shard got.")},
                             {tr("Severity"), 8, Qt::AlignLeft},
                             {tr("Node"), 16, Qt::AlignLeft, tr("The primary of the shard that holds the key.")}}))
{
    m_table->setColumnHidden(m_table->model()->columnCount() - 1, !instance.deployment().isCluster());
    m_status->setObjectName("watchStatus");
    m_table->setAccessibleName(tr("Keys by calls a second"));
    m_placeholder->setAlignment(Qt::AlignCenter);
    m_chartArea->addWidget(m_placeholder);
    m_chartArea->addWidget(m_chart);
    QHBoxLayout* header = row({m_watch, m_status, m_follow, m_export});
    header->setStretch(1, 1);
    QVBoxLayout* chart = column();
    chart->addLayout(header);
    chart->addWidget(m_chartArea, 1);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setHandleWidth(Gap);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(makeCard(chart));
    splitter->addWidget(makeCard(column({m_table})));
    splitter->setSizes({6000, 4000});
    setLayout(column({splitter}));

    WatchController& watch = instance.watch();
    connect(m_watch, &QPushButton::clicked, this, [this, &watch] { watch.isRunning() ? watch.stop() : start(false); });
    connect(m_follow, &QPushButton::clicked, this, [&watch] { watch.setRange(std::nullopt); });
    connect(m_export, &QPushButton::clicked, this, &HotPage::exportCsv);
    connect(m_table, &CellTable::rowPicked, this, [this, &watch](int row) {
        m_instance.selection().pick(watch.view()->ranking.keys.at(static_cast<size_t>(row)).key);
    });
    addSplitMenuToRows(*m_table, instance,
                       [&watch](size_t row) { return SplitTargets{{watch.view()->ranking.keys.at(row).key}}; });
    connect(&watch, &WatchController::progressed, this, &HotPage::showProgress);
    connect(&watch, &WatchController::ended, this, &HotPage::showOutcome);
    connect(&watch, &WatchController::viewChanged, this, &HotPage::showView);
    connect(&instance, &Instance::appearanceChanged, this, &HotPage::showView);
    showView();
}

void HotPage::start(bool mayRunUnguarded)
{
    m_instance.watch().start(m_instance.endpoint(), {std::nullopt, m_pace(), mayRunUnguarded});
}

void HotPage::showProgress()
{
    const WatchController& watch = m_instance.watch();
    const WatchProgress& progress = watch.progress();
    m_watch->setText(watch.isRunning() ? tr("Stop watching") : tr("Watch"));
    m_placeholder->setText(
        watch.isRunning() ? tr("Taking the first samples…")
                          : tr("Press Watch to see which keys get the most calls.\nKeycleave samples MONITOR in short "
                               "bursts that the server itself ends. It changes no setting and keeps no value."));
    QStringList parts;
    if (const auto& view = watch.view(); view && view->ranking.seconds > 0)
        parts << tr("%1 calls a second over %2")
                     .arg(formatRate(view->ranking.allCalls), formatDuration(Seconds(view->ranking.seconds)));
    if (watch.isRunning() && progress.nodesWatched > 1)
        parts << tr("%1 nodes").arg(progress.nodesWatched);
    if (std::exchange(m_gapsShown, progress.gaps.size()) < progress.gaps.size())
        emit m_instance.problem((QStringList(tr("The hot watch is partial.")) + progress.gaps.mid(0, 4)).join(u'\n'));
    if (watch.isRunning() && progress.watchedShare > 0)
        parts << tr("sampling %1 of the time").arg(formatShare(progress.watchedShare));
    if (!progress.waitReason.isEmpty())
        parts << progress.waitReason;
    m_status->setFullText((parts + progress.notes).join(QStringLiteral(" · ")));
}

void HotPage::showOutcome()
{
    const std::optional<Error>& error = m_instance.watch().progress().error;
    if (error && error->kind == Error::Kind::NeedsConsent)
        askConsent(this, error->message, tr("Watch anyway"), [this] { start(true); });
    else if (error && error->kind != Error::Kind::Stopped)
        emit m_instance.problem(error->message);
}

void HotPage::showView()
{
    const auto& view = m_instance.watch().view();
    m_chart->showView();
    m_chartArea->setCurrentIndex(view ? 1 : 0);
    m_export->setEnabled(view != nullptr);
    m_follow->setEnabled(!m_instance.watch().isFollowing());
    m_table->setEmptyText(view ? tr("No call on a key was seen in this time.")
                               : tr("The hottest keys will be ranked here."));
    showProgress();
    if (!view)
        return;

    const HotRanking& ranking = view->ranking;
    const auto rate = [](double value) {
        return Cell{formatRate(value), {}, value > 0 ? Cell::Look::Plain : Cell::Look::Muted};
    };
    CellRows rows;
    int marked = -1;
    for (const KeyHeat& heat : std::span(ranking.keys).first(std::min(RowsShown, ranking.keys.size()))) {
        if (m_instance.selection().is(heat.key))
            marked = static_cast<int>(rows.size());
        Cell name = Cell::name(m_instance.label(heat.key.name));
        const QColor color = m_chart->colorOf(heat.key);
        name.color = color.isValid() ? color : QColor(Qt::transparent);
        const bool isHot = m_instance.thresholds().isHot(heat.calls(), ranking.callsAround(heat));
        rows.push_back({name,
                        Cell::muted(QString::number(heat.key.database)),
                        Cell::amount(formatRate(heat.calls()), heat.calls(), ranking.keys[0].calls()),
                        rate(heat.reads),
                        rate(heat.writes),
                        {formatShare(ranking.shareOf(heat))},
                        isHot ? Cell{tr("hot"), {}, Cell::Look::Badge, colors::danger()} : Cell(),
                        {heat.shard, heat.shard, Cell::Look::Muted}});
    }
    m_table->setRows(std::move(rows), marked);
}

void HotPage::exportCsv()
{
    // The ranking as it is now, not as it will be when the dialog closes.
    const auto write = [view = m_instance.watch().view(), limits = m_instance.thresholds()](ExportFile& file,
                                                                                            const JobControl&) {
        return exportHotKeys(file, ExportFormat::Csv, view->ranking, limits);
    };
    askSavePath(this, tr("Export the hot keys"), m_instance.suggestedFileName("hot-keys", "csv"),
                [this, write](const QString& path) { m_instance.save(path, tr("the hot keys"), write); });
}

} // namespace kc::ui
