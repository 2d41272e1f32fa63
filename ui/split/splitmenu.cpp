#include "ui/split/splitmenu.h"

#include "ui/base/widgets.h"
#include "ui/ledger/remedymenu.h"

#include <QMenu>
#include <QTableView>

namespace kc::ui {
namespace {

constexpr size_t MostTargets = 8;

void gather(const PatternTree& tree, PatternId pattern, SplitTargets& targets)
{
    const PatternTree::Node& node = tree.node(pattern);
    if (!node.largest.empty()) {
        const KeyRef& largest = node.largest.front().ref;
        const bool isFamily = node.own.keys > 1 && node.pattern != largest.name;
        targets.push_back({isFamily ? KeyRef{largest.database, node.pattern} : largest, isFamily});
    }
    for (const PatternId child : node.children) {
        if (targets.size() < MostTargets)
            gather(tree, child, targets);
    }
}

void fillMenu(QMenu& menu, QWidget& view, Instance& instance, const SplitTargets& targets)
{
    const auto nameOf = [&](const SplitTarget& target) {
        return withoutMnemonics(menu.fontMetrics().elidedText(instance.label(target.key.name), Qt::ElideMiddle, 400));
    };
    for (const SplitTarget& target : targets) {
        const QString form = target.isFamily ? QObject::tr("Split every %1…") : QObject::tr("Split %1…");
        menu.addAction(form.arg(nameOf(target)), &instance, [&instance, target] { emit instance.splitWanted(target); });
    }
    menu.addSeparator();
    for (const SplitTarget& target : targets) {
        QMenu& place = targets.size() == 1 ? menu : *menu.addMenu(nameOf(target));
        addRemedies(place, view, instance, target);
        place.addSeparator();
        addNoteEntry(place, view, instance, target);
    }
}

} // namespace

SplitTargets targetsUnder(const PatternTree& tree, PatternId pattern)
{
    SplitTargets targets;
    gather(tree, pattern, targets);
    return targets;
}

void addSplitMenu(QWidget& view, Instance& instance, std::function<SplitTargets(const QPoint&)> targetsAt)
{
    const auto offer = [&view, &instance, targetsAt = std::move(targetsAt)](const QPoint& position) {
        const SplitTargets targets = targetsAt(position);
        if (targets.empty())
            return;
        auto* menu = new QMenu(&view);
        menu->setObjectName("splitMenu");
        menu->setAttribute(Qt::WA_DeleteOnClose);
        fillMenu(*menu, view, instance, targets);
        const auto* area = qobject_cast<QAbstractScrollArea*>(&view);
        menu->popup((area ? area->viewport() : &view)->mapToGlobal(position));
    };
    view.setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(&view, &QWidget::customContextMenuRequested, &view, offer);
}

void addSplitMenuToRows(QTableView& table, Instance& instance, std::function<SplitTargets(size_t row)> targetsOf)
{
    addSplitMenu(table, instance, [&table, targetsOf = std::move(targetsOf)](const QPoint& position) {
        const int index = table.rowAt(position.y());
        return index < 0 ? SplitTargets() : targetsOf(static_cast<size_t>(index));
    });
}

} // namespace kc::ui
