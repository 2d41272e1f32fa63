#include "ui/hot/keyuseview.h"

#include "core/triage/triagetext.h"

#include <QGridLayout>

namespace kc::ui {
namespace {

constexpr size_t NamesInToolTip = 12;

} // namespace

KeyUseView::KeyUseView(const QString& objectName)
{
    setObjectName(objectName);
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(6, 4, 6, 0);
    grid->setHorizontalSpacing(Gap + 4);
    grid->setVerticalSpacing(0);
    auto addColumn = [&, place = 0](const QString& caption, ElidedLabel* value, const char* name, int stretch) mutable {
        value->setObjectName(objectName + name);
        grid->addWidget(makeLabel(caption, "muted"), 0, place);
        grid->addWidget(value, 1, place);
        grid->setColumnStretch(place++, stretch);
    };
    addColumn(tr("Key"), m_key, "Key", 4);
    addColumn(tr("Commands"), m_commands, "Commands", 5);
    addColumn(tr("Clients"), m_clients, "Clients", 5);
    addColumn(tr("Exists"), m_exists, "Exists", 2);
}

void KeyUseView::display(const QString& key, const KeyEvidence& evidence)
{
    const auto showShares = [](ElidedLabel& label, const QString& brief, const QString& full) {
        label.setFullText(brief.isEmpty() ? tr("not sampled") : brief);
        label.setToolTip(plainToolTip(full));
    };
    m_key->setFullText(key);
    const CallsByName commands = evidence.commands.empty()
        ? CallsByName(evidence.slowCommands.begin(), evidence.slowCommands.end())
        : evidence.commands;
    showShares(*m_commands, describeShares(commands), describeShares(commands, NamesInToolTip));
    showShares(*m_clients, describeClients(evidence), describeClients(evidence, NamesInToolTip));
    m_exists->setFullText(evidence.exists ? existenceLabel(evidence.exists) : tr("not known"));
}

} // namespace kc::ui
