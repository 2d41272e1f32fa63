#include "ui/split/strategypage.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/plan/layout.h"
#include "ui/split/planforms.h"
#include "ui/split/settingsform.h"

#include <QIntValidator>

namespace kc::ui {
namespace {

constexpr auto TypingPause = 500ms;

enum Placement { OneSlot, Spread };

// A hash tag in the source's name would hold the parts in its slot, unless another comes before it.
std::string spreadTemplate(const SplitPlan& plan)
{
    const bool isTagged = oneSlotTemplate(plan) == SplitPlan::DefaultTemplate;
    return std::string(isTagged ? "{<part>}:<key>" : SplitPlan::DefaultTemplate);
}

QString exampleNames(const SplitPlan& plan, Charset charset)
{
    const Layout layout(plan);
    const auto nameOf = [&](std::string_view label) {
        return nameLabel(layout.partKey(plan.isFamily ? layout.sourceWithId("42") : plan.source, label), charset);
    };
    const std::vector<std::string>& labels = layout.fixedLabels();
    if (labels.empty())
        return QObject::tr("Parts are named like %1").arg(nameOf("…"));
    if (labels.size() == 1)
        return QObject::tr("It becomes %1").arg(nameOf(labels.front()));
    return QObject::tr("Parts run from %1 to %2").arg(nameOf(labels.front()), nameOf(labels.back()));
}

QString sampleText(const SourceFacts& facts)
{
    constexpr size_t mostShown = 12;
    QStringList shown;
    for (size_t i = 0; i < std::min(mostShown, facts.sample.size()); ++i)
        shown << abbreviated(facts.sample[i], 100);
    return shown.isEmpty() ? QString() : QObject::tr("It holds %1").arg(shown.join(", "));
}

} // namespace

StrategyPage::StrategyPage(const Instance& instance, const SplitTarget& target)
    : m_instance(instance)
    , m_target(target)
    , m_opened(target)
    , m_forms{makeStrategyForm(m_plan), makeDetailsForm(m_plan), makeSettingsForm(m_settings)}
    , m_choices(makeChoices())
{
    QVBoxLayout* layout = column({makeSourceCard()});
    layout->setSpacing(Gap);
    layout->addWidget(m_choices, 1000);
    layout->addWidget(m_problem);
    layout->addStretch(1);
    setLayout(layout);
    m_choices->hide();

    for (Form* form : m_forms)
        connect(form, &Form::edited, this, &StrategyPage::readPlan);
    connect(m_strategies, &OptionList::chosen, this, &StrategyPage::chooseStrategy);
    connect(m_modes, &OptionList::chosen, this, [this](int index) { chooseMode(index == 1); });
    connect(m_placements, &OptionList::chosen, this, [this](int index) { choosePlacement(index == OneSlot); });
}

QWidget* StrategyPage::makeSourceCard()
{
    m_name->setObjectName("sourceName");
    m_name->setAccessibleName(tr("Key to split"));
    m_name->setText(printable(m_target.key.name, m_instance.charset()));
    m_name->setCursorPosition(0);
    m_database->setObjectName("sourceDatabase");
    m_database->setAccessibleName(tr("Database"));
    m_database->setText(QString::number(m_target.key.database));
    m_database->setValidator(new QIntValidator(0, MaxDatabase, this));
    m_database->setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 6);
    m_isFamily->setObjectName("sourceIsFamily");
    m_isFamily->setChecked(m_target.isFamily);
    m_summary->setObjectName("sourceSummary");
    m_summary->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_summary->setFullText(tr("Looking at it…"));
    m_typing.setSingleShot(true);
    connect(&m_typing, &QTimer::timeout, this, &StrategyPage::targetChanged);
    for (QLineEdit* field : {m_name, m_database})
        connect(field, &QLineEdit::textEdited, this, [this] { readTarget(TypingPause); });
    connect(m_isFamily, &QCheckBox::clicked, this, [this] { readTarget(0ms); });

    QHBoxLayout* line =
        row({makeLabel(tr("Key")), m_name, makeLabel(tr("in database")), m_database, m_isFamily, m_summary});
    line->setStretch(1, 1);
    line->setStretch(5, 1);
    return makeCard(line);
}

QWidget* StrategyPage::makeChoices()
{
    m_example->setObjectName("partExample");
    QVBoxLayout* strategy = column({makeHeading(tr("How to split it"), 1.15), m_strategies, m_forms[0], m_sample,
                                    m_reason, m_example, m_isSmall, nullptr});

    QPushButton* more = makeButton(tr("Names, pace and limits ›"), "moreOptions", "link");
    QWidget* rarelyNeeded =
        makePanel(column({makeHeading(tr("Names, pace and limits"), 1.15), m_forms[1], m_forms[2]}));
    QVBoxLayout* safety = column({makeHeading(tr("What the application does meanwhile"), 1.15), m_modes});
    QWidget* placement = makePanel(column({makeHeading(tr("Where the parts go"), 1.15), m_placements}));
    safety->addWidget(placement);
    safety->addLayout(row({more, nullptr}));
    safety->addWidget(rarelyNeeded);
    safety->addStretch(1);
    rarelyNeeded->hide();
    placement->setVisible(m_instance.deployment().isCluster());
    connect(more, &QPushButton::clicked, this, [more, rarelyNeeded] {
        rarelyNeeded->show();
        more->hide();
    });

    QHBoxLayout* cards = row({});
    cards->setSpacing(Gap);
    for (QVBoxLayout* contents : {strategy, safety}) {
        contents->setContentsMargins(0, 0, 4, 0);
        cards->addWidget(makeCard(column({makeScrolling(contents)})), 1);
    }
    return makePanel(cards);
}

void StrategyPage::readTarget(std::chrono::milliseconds delay)
{
    m_target = {{m_database->text().toInt(), bytesFromText(m_name->text(), m_instance.charset())},
                m_isFamily->isChecked()};
    m_facts.reset();
    m_summary->setFullText(tr("Looking at it…"));
    m_typing.start(delay);
    emit edited();
}

void StrategyPage::showSource(const Result<SourceFacts>& facts)
{
    if (m_typing.isActive())
        return; // they are of an earlier name
    m_choices->setVisible(facts.has_value());
    if (!facts) {
        m_summary->setFullText({});
        m_problem->showProblem(facts.error().message);
        emit edited();
        return;
    }
    m_facts = *facts;
    const KeyFacts key{.bytes = facts->bytes, .length = facts->length, .type = facts->type};
    const bool isBig = m_instance.thresholds().severity(key) > Severity::None;
    m_isSmall->showCaution(isBig ? QString()
                                 : tr("%1 does not look big. Parts take more memory than one key, so split it only if "
                                      "it is hot or will grow, or to read less of it at a time.")
                                       .arg(facts->isFamily ? tr("The key that was looked at") : tr("This key")));
    const QString summary = tr("%1 · %2").arg(typeLabel(key.type), lengthWithUnit(key));
    m_summary->setFullText(facts->isFamily ? tr("One of them: %1").arg(summary) : summary);
    m_sample->setFullText(sampleText(*facts));
    m_recommended = recommendation(*facts);
    m_plan = m_recommended.plan;
    offerOptions();
    showPlan();
}

// Groups that were proposed for one key suit its whole family too.
Recommendation StrategyPage::recommendation(const SourceFacts& facts) const
{
    const bool coversOpened =
        facts.isFamily ? matchesPattern(facts.key.name, m_opened.key.name) : facts.key.name == m_opened.key.name;
    if (m_opened.groups.empty() || !coversOpened || facts.type != KeyType::Hash)
        return recommend(facts);
    SplitPlan plan = suggestedPlan(facts, Strategy::Groups);
    plan.groups = m_opened.groups;
    return {plan, tr("These groups hold the fields that the watched traffic read and wrote together.")};
}

void StrategyPage::offerOptions()
{
    std::vector<OptionList::Option> strategies;
    for (const Strategy strategy : strategiesFor(m_plan.type)) {
        const QString title = strategyTitle(strategy, m_plan.type);
        strategies.push_back({strategy == m_recommended.plan.strategy ? tr("%1 (recommended)").arg(title) : title,
                              strategyExplanation(strategy, m_plan.type)});
    }
    m_strategies->setOptions(strategies);
    const bool mayWriteBoth = allowsDualWrites(m_plan.type);
    m_modes->setOptions(
        {{tr("Stop writing for a short while (quiet mode)"),
          tr("The bulk of the copy runs beside your application. You then stop whatever writes this key, for a last "
             "pass and the switch. The wizard says when to stop and when to start again.")},
         {tr("Keep writing (dual writes)"),
          mayWriteBoth ? tr("No pause at all. Every writer must run the generated code before the copy begins; it "
                            "writes the old key and the parts together.")
                       : tr("Lists and strings can only be split in quiet mode."),
          mayWriteBoth}});
    m_placements->setOptions(
        {{tr("In the key's own slot"),
          tr("Dual writes and transactions work, but the memory and the load stay on one node.")},
         {tr("Spread over the cluster"),
          tr("The nodes share the memory and the load. It takes quiet mode, and no transaction or command can span two "
             "parts.")}});
}

void StrategyPage::chooseStrategy(int index)
{
    const Strategy strategy = strategiesFor(m_plan.type).at(static_cast<size_t>(index));
    if (!m_facts || strategy == m_plan.strategy)
        return;
    const SplitPlan before = std::exchange(
        m_plan, strategy == m_recommended.plan.strategy ? m_recommended.plan : suggestedPlan(*m_facts, strategy));
    m_plan.nameTemplate = before.nameTemplate;
    m_plan.dualWrites = before.dualWrites;
    m_plan.deadlineMs = before.deadlineMs;
    showPlan();
}

void StrategyPage::chooseMode(bool dualWrites)
{
    m_plan.dualWrites = dualWrites;
    if (dualWrites && m_instance.deployment().isCluster())
        choosePlacement(true);
    else
        readPlan();
}

void StrategyPage::choosePlacement(bool isOneSlot)
{
    m_plan.nameTemplate = isOneSlot ? oneSlotTemplate(m_plan) : spreadTemplate(m_plan);
    m_plan.dualWrites = m_plan.dualWrites && isOneSlot;
    m_forms[1]->showValues();
    readPlan();
}

void StrategyPage::showPlan()
{
    const std::vector<Strategy> strategies = strategiesFor(m_plan.type);
    m_strategies->setChosen(static_cast<int>(std::ranges::find(strategies, m_plan.strategy) - strategies.begin()));
    m_sample->setVisible(m_plan.strategy == Strategy::Groups || m_plan.strategy == Strategy::Periods);
    for (Form* form : m_forms)
        form->showValues();
    readPlan();
}

void StrategyPage::readPlan()
{
    Status status;
    for (Form* form : m_forms) {
        const Status read = form->readValues();
        status = status ? read : status;
    }
    status = status.and_then([this] { return m_plan.check(); });
    m_problem->showProblem(status ? QString() : status.error().message);
    m_example->setFullText(status ? exampleNames(m_plan, m_instance.charset()) : QString());
    m_reason->showNotice(m_plan.strategy == m_recommended.plan.strategy ? m_recommended.reason : QString());
    m_modes->setChosen(m_plan.dualWrites ? 1 : 0);
    m_placements->setChosen(m_plan.nameTemplate == oneSlotTemplate(m_plan) ? OneSlot : Spread);
    emit edited();
}

} // namespace kc::ui
