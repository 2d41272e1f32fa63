#include "ui/browse/lookupbox.h"

namespace kc::ui {

LookUpBox::LookUpBox(Instance& instance, std::function<std::optional<int>()> chosenDatabase)
    : m_instance(instance)
    , m_chosenDatabase(std::move(chosenDatabase))
{
    setObjectName("lookUp");
    setAccessibleName(tr("Look up a key by name"));
    setPlaceholderText(tr("Look up a key by name (Ctrl+L)"));
    setClearButtonEnabled(true);
    setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 34);
    connect(this, &QLineEdit::returnPressed, this, &LookUpBox::lookUp);
}

void LookUpBox::lookUp()
{
    if (text().isEmpty())
        return;
    const std::optional<int> chosen = m_chosenDatabase();
    std::vector<int> databases{chosen.value_or(0)};
    for (const auto& [number, size] : m_instance.server().databases) {
        if (!chosen && number != 0)
            databases.push_back(number);
    }
    // A pasted name often brings a space with it, but a name may also really have one.
    QStringList spellings{text(), text().trimmed()};
    spellings.removeDuplicates();
    std::vector<KeyRef> candidates;
    for (const QString& spelling : spellings) {
        for (const int database : databases)
            candidates.push_back({database, bytesFromText(spelling, m_instance.charset())});
    }
    m_instance.selection().lookUp(std::move(candidates));
}

} // namespace kc::ui
