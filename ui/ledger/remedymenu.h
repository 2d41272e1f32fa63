#pragma once

#include "ui/session/instance.h"
#include "ui/session/worklist.h"

class QMenu;
class QPushButton;

namespace kc::ui {

// Entries for the remedies that can apply to this many keys of this type. Unknown stands for any type.
void addRemedies(QMenu& menu, QWidget& parent, Instance& instance, int64_t count, KeyType type,
                 const WorkList::Select& select);

// The same for one key, or for the keys that the treemap counts in a family.
void addRemedies(QMenu& menu, QWidget& parent, Instance& instance, const SplitTarget& target);

// Opens a menu under the button at each click, which `fill` gives its entries.
void onMenuWanted(QPushButton& button, std::function<void(QMenu&)> fill);

// An entry that opens the note on it.
void addNoteEntry(QMenu& menu, QWidget& parent, Instance& instance, const SplitTarget& target);

} // namespace kc::ui
