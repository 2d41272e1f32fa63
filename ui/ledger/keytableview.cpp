#include "ui/ledger/keytableview.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"
#include "ui/split/splitmenu.h"

#include <QHeaderView>
#include <QKeyEvent>

namespace kc::ui {
namespace {

constexpr int LeastNameCharacters = 24;

// In the order of KeyColumn.
std::vector<Column> ledgerColumns()
{
    return {{QObject::tr("Key"), 0, Qt::AlignLeft},
            {QObject::tr("DB"), 4},
            {QObject::tr("Type"), 8, Qt::AlignLeft},
            {QObject::tr("Size"), 11, Qt::AlignRight, QObject::tr("Memory, as MEMORY USAGE counts it.")},
            {QObject::tr("Accuracy"), 9, Qt::AlignLeft,
             QObject::tr("Exact, sampled by the server, or modelled from the length of every element.")},
            {QObject::tr("Length"), 11, Qt::AlignRight,
             QObject::tr("Elements, or a string's bytes. Empty where asking would have reset the key's idle time.")},
            {QObject::tr("TTL"), 11, Qt::AlignRight, QObject::tr("Time to live when the key was measured.")},
            {QObject::tr("Severity"), 9, Qt::AlignLeft, QObject::tr("Which threshold the key is over.")},
            {QObject::tr("Calls/s"), 12, Qt::AlignRight, QObject::tr("Over the time shown under Hot keys.")},
            {QObject::tr("Node"), 16, Qt::AlignLeft, QObject::tr("The primary of the shard that holds the key.")},
            {QObject::tr("Slot"), 6}};
}

} // namespace

KeyTableView::KeyTableView(Instance& instance)
    : m_instance(instance)
    , m_table(new CellTable("ledger", ledgerColumns()))
{
    m_table->setAccessibleName(tr("Ledger of keys"));
    m_table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->setAutoScroll(false);
    m_table->installEventFilter(this);
    m_table->viewport()->installEventFilter(this);
    m_scrollBar->setObjectName("ledgerScrollBar");
    QHeaderView* header = m_table->horizontalHeader();
    header->setSectionsClickable(true);
    m_table->markSorted(static_cast<int>(KeyColumn::Bytes), true);
    QHBoxLayout* layout = row({m_table, m_scrollBar});
    layout->setSpacing(0);
    setLayout(layout);
    setFocusProxy(m_table);

    connect(header, &QHeaderView::sectionClicked, this, &KeyTableView::sortBy);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, &KeyTableView::showWindow);
    connect(m_table, &CellTable::rowPicked, this, [this](int row) { pickRow(m_scrollBar->value() + row); });
    addSplitMenuToRows(*m_table, instance, [this](size_t row) {
        const KeyView& view = *m_instance.views().keys();
        const size_t place = static_cast<size_t>(m_scrollBar->value()) + row;
        if (place >= view.rows.size())
            return SplitTargets();
        return SplitTargets{{view.keys->listed(view.rows[place]).ref}};
    });
    connect(&instance.views(), &LedgerViews::keysChanged, this, &KeyTableView::showView);
    connect(&instance, &Instance::appearanceChanged, this, &KeyTableView::showWindow);
    connect(&instance.selection(), &Selection::keyChanged, this, [this] {
        m_selectedId.reset();
        showWindow();
    });
    showView();
}

void KeyTableView::sortBy(int section)
{
    KeyQuery query = m_instance.views().query();
    const auto column = static_cast<KeyColumn>(section);
    query.descending = column == query.sortColumn ? !query.descending : column >= KeyColumn::Bytes;
    query.sortColumn = column;
    m_table->markSorted(section, query.descending);
    m_instance.views().setQuery(query);
}

void KeyTableView::showView()
{
    const auto& view = m_instance.views().keys();
    if (!view || (m_selectedId && view->keys->spill())) // folding changes the ids
        m_selectedId.reset();
    if (view && std::exchange(m_shownQuery, view->query) != view->query)
        m_scrollBar->setValue(0);
    showWindow();
}

// In a narrow table the name matters most. The selected key's panel has what is left out.
void KeyTableView::chooseColumns()
{
    using enum KeyColumn;
    const std::vector<Column> columns = ledgerColumns();
    const auto widthOf = [&](KeyColumn column) { return columns[static_cast<size_t>(column)].width(fontMetrics()); };
    int room = width() - m_scrollBar->sizeHint().width() - LeastNameCharacters * fontMetrics().horizontalAdvance(u'0');
    for (const KeyColumn column : {Bytes, Type, Severity, Calls, Length, Ttl, Database, Node, Slot, Accuracy}) {
        const bool applies = column == Calls
            ? m_instance.watch().view() != nullptr
            : (column != Node && column != Slot) || m_instance.deployment().isCluster();
        const bool isShown = applies && (widthOf(column) <= room || column == m_instance.views().query().sortColumn);
        room -= isShown ? widthOf(column) : 0;
        m_table->setColumnHidden(static_cast<int>(column), !isShown);
    }
}

void KeyTableView::showWindow()
{
    chooseColumns();
    const auto& view = m_instance.views().keys();
    const int total = view ? static_cast<int>(view->rows.size()) : 0;
    const int page = m_table->rowsThatFit();
    {
        const QSignalBlocker blocker(m_scrollBar);
        m_scrollBar->setRange(0, std::max(0, total - page));
        m_scrollBar->setPageStep(page);
        m_scrollBar->setVisible(total > page);
    }
    CellRows rows;
    int marked = -1;
    for (int row = m_scrollBar->value(); row < std::min(total, m_scrollBar->value() + page + 1); ++row) {
        const KeyId id = view->rows[static_cast<size_t>(row)];
        if (m_instance.selection().is(view->keys->database(id), view->keys->name(id))) {
            marked = static_cast<int>(rows.size());
            m_selectedId = id;
        }
        rows.push_back(cellsOf(*view, id));
    }
    m_table->setRows(std::move(rows), marked);
}

std::vector<Cell> KeyTableView::cellsOf(const KeyView& view, KeyId id) const
{
    const KeyFacts key = view.keys->facts(id);
    Cell calls;
    if (const auto rate = view.callsOf(id); rate && m_instance.watch().view()) {
        calls.text = formatRate(*rate);
        if (m_instance.thresholds().isHot(
                *rate, m_instance.watch().view()->ranking.callsAround({.shard = view.keys->node(id)})))
            calls = {tr("hot · %1").arg(calls.text), {}, Cell::Look::Alert};
    }
    return {Cell::name(m_instance.label(view.keys->name(id))),
            Cell::muted(QString::number(view.keys->database(id))),
            Cell::type(key.type),
            Cell::size(key, view.largestBytes),
            {accuracyLabel(key.accuracy), explainAccuracy(key.accuracy), Cell::Look::Muted},
            {lengthLabel(key), lengthWithUnit(key)},
            Cell::ttl(key.ttlMs),
            Cell::severity(key, m_instance.thresholds()),
            calls,
            {view.keys->node(id), view.keys->node(id), Cell::Look::Muted},
            Cell::muted(QString::number(slotOf(view.keys->name(id))))};
}

void KeyTableView::pickRow(int row)
{
    const auto& view = m_instance.views().keys();
    if (view && row >= 0 && row < std::ssize(view->rows))
        m_instance.selection().pick(view->keys->listed(view->rows[static_cast<size_t>(row)]));
}

std::optional<int> KeyTableView::selectedRow() const
{
    const auto& view = m_instance.views().keys();
    if (!view || !m_selectedId)
        return std::nullopt;
    const auto found = std::ranges::find(view->rows, *m_selectedId);
    return found == view->rows.end() ? std::nullopt : std::optional(static_cast<int>(found - view->rows.begin()));
}

void KeyTableView::scrollTo(int row)
{
    m_scrollBar->setValue(std::clamp(m_scrollBar->value(), row - m_scrollBar->pageStep() + 1, row));
}

bool KeyTableView::moveSelection(int key)
{
    const auto& view = m_instance.views().keys();
    const int total = view ? static_cast<int>(view->rows.size()) : 0;
    const int page = m_scrollBar->pageStep();
    const QHash<int, int> steps{{Qt::Key_Up, -1},         {Qt::Key_Down, 1},      {Qt::Key_PageUp, -page},
                                {Qt::Key_PageDown, page}, {Qt::Key_Home, -total}, {Qt::Key_End, total}};
    if (total == 0 || !steps.contains(key))
        return false;
    const int row = std::clamp(selectedRow().value_or(m_scrollBar->value() - 1) + steps[key], 0, total - 1);
    scrollTo(row);
    pickRow(row);
    return true;
}

bool KeyTableView::eventFilter(QObject* watched, QEvent* event)
{
    switch (event->type()) {
    case QEvent::KeyPress:
        return moveSelection(static_cast<QKeyEvent*>(event)->key());
    case QEvent::Wheel: {
        constexpr int anglePerRow = 40;
        m_wheelRest += static_cast<QWheelEvent*>(event)->angleDelta().y();
        m_scrollBar->setValue(m_scrollBar->value() - m_wheelRest / anglePerRow);
        m_wheelRest %= anglePerRow;
        return true;
    }
    case QEvent::Resize:
        if (watched == m_table->viewport())
            showWindow();
        return false;
    default:
        return false;
    }
}

} // namespace kc::ui
