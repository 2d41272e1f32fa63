#include "ui/hot/surveyview.h"

#include "core/triage/triagetext.h"

namespace kc::ui {
namespace {

constexpr size_t RowsShown = 100;

// A terminal has the name last, and a window first. Before the name stands the node.
std::vector<Column> columnsOf(HeatSource source)
{
    QStringList headings = headingsOf(source);
    std::vector<Column> columns{{headings.takeLast(), 0, Qt::AlignLeft}};
    const QString node = headings.takeLast();
    for (const QString& heading : headings)
        columns.push_back({heading, 12});
    columns.push_back({node, 18, Qt::AlignLeft});
    return columns;
}

} // namespace

SurveyView::SurveyView(Instance& instance, HeatSource source, const QString& tableName)
    : m_instance(instance)
    , m_source(source)
    , m_table(new CellTable("", columnsOf(source)))
{
    m_table->setObjectName(tableName);
    m_table->setAccessibleName(sourceTitle(source));
    m_table->setColumnHidden(m_table->model()->columnCount() - 1, instance.deployment().nodeCount() == 1);
    setLayout(column({m_caption, m_table}));
    connect(m_table, &CellTable::rowPicked, this, &SurveyView::pick);
    connect(&instance, &Instance::appearanceChanged, this, &SurveyView::showRows);
    connect(&instance.selection(), &Selection::keyChanged, this, &SurveyView::showRows);
    setSurvey(nullptr);
}

void SurveyView::setSurvey(const HeatSurvey* survey)
{
    m_readings = survey ? survey->readings : std::vector<HeatReading>();
    m_readings.resize(std::min(m_readings.size(), RowsShown));
    m_caption->setText((QStringList(explainSource(m_source)) + (survey ? survey->notes : QStringList())).join(u' '));
    m_table->setEmptyText(survey ? tr("It measured nothing.") : tr("Press Measure to fill this in."));
    showRows();
}

void SurveyView::showRows()
{
    const auto& selected = m_instance.selection().state();
    CellRows rows;
    int marked = -1;
    for (const HeatReading& reading : m_readings) {
        if (selected && reading.key == selected->key.name
            && reading.database.value_or(selected->key.database) == selected->key.database && marked < 0)
            marked = static_cast<int>(rows.size());
        QStringList texts = cellsOf(reading, m_instance.charset());
        std::vector<Cell> cells{Cell::name(texts.takeLast())};
        for (const QString& text : texts)
            cells.push_back({text});
        cells.back() = {reading.node, reading.node, Cell::Look::Muted};
        if (!cells[1].text.isEmpty())
            cells[1] =
                Cell::amount(cells[1].text, reading.frequency ? static_cast<double>(*reading.frequency) : reading.share,
                             reading.frequency ? UINT8_MAX : 1);
        rows.push_back(std::move(cells));
    }
    m_table->setRows(std::move(rows), marked);
}

void SurveyView::pick(int row)
{
    const HeatReading& reading = m_readings.at(static_cast<size_t>(row));
    if (!reading.key && reading.keyCount != 1) // which key of the slot is busy is not known
        return;
    const std::optional<std::string> name =
        reading.someKeys.empty() ? reading.key : std::optional(reading.someKeys.front());
    const std::optional<int> database = reading.database ? reading.database : m_instance.endpoint().database;
    if (!name)
        return;
    std::vector<KeyRef> candidates;
    for (const auto& [number, size] : m_instance.server().databases)
        candidates.push_back({number, *name});
    if (database || candidates.size() < 2)
        m_instance.selection().pick(KeyRef{database.value_or(candidates.empty() ? 0 : candidates[0].database), *name});
    else
        m_instance.selection().lookUp(std::move(candidates));
}

} // namespace kc::ui
