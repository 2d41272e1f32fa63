#pragma once

#include "core/keys/keyquery.h"
#include "ui/base/cell.h"

namespace kc::ui {

// How a key's place in the work list reads.

QString noteSummary(const NoteView& note); // one line; empty if there is nothing to say
Cell priorityCell(Priority priority, const QString& reason, bool isAccepted);

} // namespace kc::ui
