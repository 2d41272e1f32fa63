#include "ui/ledger/filterbar.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"

namespace kc::ui {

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
    m_pattern->setToolTip(tr("Remove this filter"));
    setLayout(row({m_pattern, m_text, m_type, m_minSize, m_sizeProblem, m_severity}));
    setFocusProxy(m_text);
    m_sizeProblem->hide();

    m_typing.setSingleShot(true);
    m_typing.setInterval(250ms);
    connect(&m_typing, &QTimer::timeout, this, &FilterBar::apply);
    for (QLineEdit* field : {m_text, m_minSize}) {
        connect(field, &QLineEdit::textEdited, &m_typing, qOverload<>(&QTimer::start));
        connect(field, &QLineEdit::returnPressed, this, &FilterBar::apply);
    }
    for (QComboBox* choice : {m_type, m_severity})
        connect(choice, &QComboBox::activated, this, &FilterBar::apply);
    connect(m_pattern, &QPushButton::clicked, this, [this] { m_instance.filterByPattern(std::nullopt); });
    connect(&instance.views(), &LedgerViews::queryChanged, this, &FilterBar::showFilter);
    connect(&instance, &Instance::appearanceChanged, this, &FilterBar::apply);
    showFilter();
}

KeyFilter FilterBar::typedFilter() const
{
    const int type = m_type->currentData().toInt();
    return {bytesFromText(m_text->text().trimmed(), m_instance.charset()),
            type < 0 ? std::nullopt : std::optional(static_cast<KeyType>(type)),
            parseBytes(m_minSize->text()).value_or(0), static_cast<Severity>(m_severity->currentIndex()),
            m_instance.views().query().filter.pattern};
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
    m_pattern->setVisible(filter.pattern.has_value());
    if (filter.pattern) {
        const QString pattern =
            fontMetrics().elidedText(m_instance.label(filter.pattern->pattern), Qt::ElideMiddle, 200);
        m_pattern->setText(withoutMnemonics(pattern) + QStringLiteral("  ×"));
    }
}

} // namespace kc::ui
