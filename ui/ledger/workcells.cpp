#include "ui/ledger/workcells.h"

#include "ui/base/theme.h"

namespace kc::ui {

QString noteSummary(const NoteView& note)
{
    QStringList parts;
    if (note.accepted)
        parts << QObject::tr("Accepted");
    if (!note.owner.empty())
        parts << QObject::tr("Owner: %1").arg(fromUtf8(note.owner));
    if (!note.endpoint.empty())
        parts << QObject::tr("Endpoint: %1").arg(fromUtf8(note.endpoint));
    if (!note.text.empty())
        parts << fromUtf8(note.text);
    return parts.join(QStringLiteral(" · "));
}

Cell priorityCell(Priority priority, const QString& reason, bool isAccepted)
{
    if (priority == Priority::None)
        return {};
    const QString name = fromUtf8(priorityName(priority));
    if (isAccepted)
        return {name + QStringLiteral(" ✓"), QObject::tr("Accepted: %1").arg(reason), Cell::Look::Badge,
                colors::muted()};
    const std::array inks{colors::danger(), colors::warning(), colors::accent(), colors::muted()};
    return {name, reason, Cell::Look::Badge, inks.at(static_cast<size_t>(priority))};
}

} // namespace kc::ui
