#include "ui/browse/contentsview.h"

#include "core/base/units.h"

#include <QFontDatabase>

namespace kc::ui {
namespace {

constexpr size_t PreviewBytes = 80;
constexpr size_t MostBytesShown = ElementReader::StringSlice; // laying out more would stall the window

} // namespace

ContentsView::ContentsView(Instance& instance)
    : m_instance(instance)
    , m_elements(new CellTable("elements", {{tr("Element"), 0, Qt::AlignLeft}, {tr("Value"), 0, Qt::AlignLeft}}))
{
    m_elements->setAccessibleName(tr("Elements of the key"));
    m_value->setObjectName("value");
    m_value->setAccessibleName(tr("Value"));
    m_value->setReadOnly(true);
    m_value->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_value->setMinimumHeight(40);
    m_format->setObjectName("valueFormat");
    m_format->setAccessibleName(tr("Show the value as"));
    m_format->addItems({tr("Text"), tr("JSON"), tr("Hex")});
    m_position->setObjectName("pagePosition");

    QHBoxLayout* controls = row({m_format, m_position, m_first, m_next});
    controls->setStretch(1, 1);
    QVBoxLayout* layout = column();
    layout->addLayout(controls);
    layout->addWidget(m_elements, 3);
    layout->addWidget(m_value, 2);
    setLayout(layout);

    Selection& selection = instance.selection();
    connect(&selection, &Selection::stateChanged, this, &ContentsView::showPage);
    connect(&instance, &Instance::appearanceChanged, this, &ContentsView::showPage);
    connect(m_first, &QPushButton::clicked, &selection, &Selection::readFirstPage);
    connect(m_next, &QPushButton::clicked, &selection, &Selection::readNextPage);
    connect(m_elements, &CellTable::rowPicked, this, &ContentsView::showElement);
    connect(m_format, &QComboBox::activated, this, &ContentsView::showValue);
}

KeyType ContentsView::type() const
{
    const auto& state = m_instance.selection().state();
    return state && state->facts ? state->facts->type : KeyType::Unknown;
}

const ScannedElement* ContentsView::shownElement() const
{
    const auto& state = m_instance.selection().state();
    if (!state || !state->page || m_row >= std::ssize(state->page->elements))
        return nullptr;
    return &state->page->elements[static_cast<size_t>(m_row)];
}

std::string_view ContentsView::bytesOf(const ScannedElement& element) const
{
    return type() == KeyType::Set || type() == KeyType::SortedSet ? element.name : element.value;
}

void ContentsView::showPage()
{
    const auto& state = m_instance.selection().state();
    if (!state || !state->page) {
        m_elements->setRows({});
        m_value->clear();
        return;
    }
    m_first->setEnabled(state->activity.isEmpty() && state->pageNumber > 1);
    m_next->setEnabled(state->activity.isEmpty() && !state->page->isLast);
    if (!state->activity.isEmpty())
        return;

    CellRows rows;
    for (const ScannedElement& element : state->page->elements) {
        const bool isUnread = element.value.empty() && element.valueLength > 0;
        rows.push_back({Cell::name(abbreviated(element.name, PreviewBytes, m_instance.charset())),
                        isUnread ? Cell::muted(tr("%1, not read").arg(formatBytes(element.valueLength)))
                                 : Cell{abbreviated(element.value, PreviewBytes, m_instance.charset())}});
    }
    m_elements->setRows(std::move(rows), 0);
    m_elements->scrollToTop();
    m_elements->setVisible(type() != KeyType::String);
    m_elements->setColumnHidden(1, type() == KeyType::Set);
    m_position->setFullText(tr("Page %1").arg(formatCount(state->pageNumber)));
    const bool continuesString = type() == KeyType::String && state->pageNumber > 1;
    if (continuesString)
        showValue(); // in the format of its start
    else
        showElement(0);
}

void ContentsView::showElement(int row)
{
    m_row = row;
    if (const ScannedElement* element = shownElement())
        m_format->setCurrentIndex(static_cast<int>(guessFormat(bytesOf(*element), m_instance.charset())));
    showValue();
}

void ContentsView::showValue()
{
    const ScannedElement* element = shownElement();
    if (!element) {
        m_value->clear();
        return;
    }
    const std::string_view bytes = bytesOf(*element).substr(0, MostBytesShown);
    const int64_t length = bytes.data() == element->name.data() ? element->nameLength : element->valueLength;
    const auto format = static_cast<ValueFormat>(m_format->currentIndex());
    const int64_t offset = type() == KeyType::String ? parseNumber(element->name).value_or(0) : 0;
    QString text = formatValue(bytes, format, m_instance.charset(), offset);
    if (bytes.empty() && length > 0)
        text = tr("This value is %1. A field can only be read whole, which would block the server.")
                   .arg(formatBytes(length));
    else if (std::ssize(bytes) < length)
        text += u'\n' + tr("… the first %1 of %2").arg(formatBytes(std::ssize(bytes)), formatBytes(length));
    m_value->setWordWrapMode(format == ValueFormat::Hex ? QTextOption::NoWrap
                                                        : QTextOption::WrapAtWordBoundaryOrAnywhere);
    m_value->setPlainText(text);
}

} // namespace kc::ui
