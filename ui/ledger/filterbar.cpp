#include "ui/ledger/filterbar.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"

namespace kc::ui {

namespace {

// The choices of priority are "any", then P0 to P3, then this.
constexpr int AcceptedChoice = 5;

} // namespace

FilterBar::FilterBar(Instance& instance)
    : m_instance(instance)
{
    m_text->setObjectName("filterText");
    m_text->setAccessibleName(tr("Filter by name"));
    m_text->setPlaceholderText(tr("Filter by name; * is anything"));
    m_text->setClearButtonEnabled(true);
    m_type->setObjectName("filterType");
    m_type->setAccessibleName(tr("Filter by type"));
    m_type->addItem(tr("Any type"), -1);
    for (int type = 1; type < static_cast<int>(TypeFamilyCount); ++type)
        m_type->addItem(typeLabel(static_cast<KeyType>(type)), type);
    m_type->addItem(tr("not known"), static_cast<int>(KeyType::Unknown));
    m_minSize->setObjectName("filterSize");
    m_minSize->setAccessibleName(tr("Least size"));
    m_minSize->setPlaceholderText(tr("Least size"));
    m_minSize->setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 11);
    m_severity->setObjectName("filterSeverity");
    m_severity->setAccessibleName(tr("Filter by severity"));
    m_severity->addItems({tr("Any severity"), tr("Big or severe"), tr("Severe")});
    m_priority->setObjectName("filterPriority");
    m_priority->setAccessibleName(tr("Filter by priority"));
    m_priority->setToolTip(tr("A choice of priorities leaves out the keys that are accepted."));
    m_priority->addItems(
        {tr("Any priority"), tr("P0"), tr("P0 to P1"), tr("P0 to P2"), tr("P0 to P3"), tr("Accepted")});
    m_owner->setObjectName("filterOwner");
    m_owner->setAccessibleName(tr("Filter by owner"));
    m_owner->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_owner->setMinimumContentsLength(7);
    m_pattern->setToolTip(tr("Remove this filter"));
    setLayout(row({m_pattern, m_text, m_type, m_minSize, m_sizeProblem, m_severity, m_priority, m_owner}));
    setFocusProxy(m_text);
    m_sizeProblem->hide();

    m_typing.setSingleShot(true);
    m_typing.setInterval(250ms);
    connect(&m_typing, &QTimer::timeout, this, &FilterBar::apply);
    for (QLineEdit* field : {m_text, m_minSize}) {
        connect(field, &QLineEdit::textEdited, &m_typing, qOverload<>(&QTimer::start));
        connect(field, &QLineEdit::returnPressed, this, &FilterBar::apply);
    }
    for (QComboBox* choice : {m_type, m_severity, m_priority, m_owner})
        connect(choice, &QComboBox::activated, this, &FilterBar::apply);
    connect(m_pattern, &QPushButton::clicked, this, [this] { m_instance.filterByPattern(std::nullopt); });
    connect(&instance.views(), &LedgerViews::queryChanged, this, &FilterBar::showFilter);
    connect(&instance, &Instance::appearanceChanged, this, &FilterBar::apply);
    connect(&instance.views(), &LedgerViews::notesChanged, this, &FilterBar::showOwners);
    showFilter();
}

KeyFilter FilterBar::typedFilter() const
{
    const int type = m_type->currentData().toInt();
    KeyFilter filter{bytesFromText(m_text->text().trimmed(), m_instance.charset()),
                     type < 0 ? std::nullopt : std::optional(static_cast<KeyType>(type)),
                     parseBytes(m_minSize->text()).value_or(0), static_cast<Severity>(m_severity->currentIndex()),
                     m_instance.views().query().filter.pattern};
    if (const int choice = m_priority->currentIndex(); choice > 0) {
        filter.accepted = choice == AcceptedChoice;
        if (choice != AcceptedChoice)
            filter.priority = static_cast<Priority>(choice - 1);
    }
    if (m_owner->currentIndex() > 0)
        filter.owner = m_owner->currentData().toString().toStdString();
    return filter;
}

// An owner that is filtered by stays a choice, even when its last note is gone.
void FilterBar::showOwners()
{
    const std::optional<std::string>& chosen = m_instance.views().query().filter.owner;
    QStringList owners;
    for (const std::string_view owner : m_instance.views().notes()->owners())
        owners << fromUtf8(owner);
    if (chosen && !chosen->empty() && !owners.contains(fromUtf8(*chosen)))
        owners << fromUtf8(*chosen);
    m_owner->clear();
    m_owner->addItem(tr("Any owner"));
    m_owner->addItem(tr("No owner"), QString());
    for (const QString& owner : owners)
        m_owner->addItem(owner, owner);
    if (chosen)
        m_owner->setCurrentIndex(2 + static_cast<int>(owners.indexOf(fromUtf8(*chosen))));
    m_owner->setVisible(chosen || !owners.isEmpty());
}

void FilterBar::apply()
{
    m_typing.stop();
    m_sizeProblem->setVisible(!m_minSize->text().trimmed().isEmpty() && !parseBytes(m_minSize->text()));
    m_instance.setFilter(typedFilter());
}

// Other pages set the filter too. What the user is typing is left alone while it still means the same.
void FilterBar::showFilter()
{
    const KeyFilter& filter = m_instance.views().query().filter;
    const KeyFilter typed = typedFilter();
    if (typed.text != filter.text && !m_typing.isActive())
        m_text->setText(printable(filter.text, m_instance.charset()));
    if (typed.minBytes != filter.minBytes && !m_typing.isActive())
        m_minSize->setText(filter.minBytes > 0 ? exactBytesText(filter.minBytes) : QString());
    m_type->setCurrentIndex(m_type->findData(filter.family ? static_cast<int>(*filter.family) : -1));
    m_severity->setCurrentIndex(static_cast<int>(filter.minSeverity));
    if (filter.priority)
        m_priority->setCurrentIndex(static_cast<int>(*filter.priority) + 1);
    else
        m_priority->setCurrentIndex(filter.accepted == true ? AcceptedChoice : 0);
    showOwners();
    m_pattern->setVisible(filter.pattern.has_value());
    if (filter.pattern) {
        const QString pattern =
            fontMetrics().elidedText(m_instance.label(filter.pattern->pattern), Qt::ElideMiddle, 200);
        m_pattern->setText(withoutMnemonics(pattern) + QStringLiteral("  ×"));
    }
}

} // namespace kc::ui
