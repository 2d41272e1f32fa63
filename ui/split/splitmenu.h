#pragma once

#include "core/keys/patterntree.h"
#include "ui/session/instance.h"

class QTableView;
class QWidget;

namespace kc::ui {

using SplitTargets = std::vector<SplitTarget>;

// The families and single keys at or under a pattern, heaviest first. A few at most.
SplitTargets targetsUnder(const PatternTree& tree, PatternId pattern);

// Gives a view a context menu with the wizard, the remedies and the note for whatever is at a position; in a scrolling
// view, of its viewport.
void addSplitMenu(QWidget& view, Instance& instance, std::function<SplitTargets(const QPoint&)> targetsAt);
void addSplitMenuToRows(QTableView& table, Instance& instance, std::function<SplitTargets(size_t row)> targetsOf);

} // namespace kc::ui
