#pragma once

#include "core/journal/jobrecord.h"
#include "core/transfer/progress.h"
#include "ui/base/cell.h"

namespace kc::ui {

// How jobs read in the window.

QString stepTitle(Step step);
QString stepPurpose(Step step);
// In quiet mode the window's verify is a last pass of the copy, with writers stopped, and then the verify itself.
bool isLastPass(const JobRecord& job, Step step);
// What pressing a step's button does, and what the application must do meanwhile.
QString describeAction(const JobRecord& job, Step step);
const JobEvent* lastEvent(const JobRecord& job, Step step);
QString timeText(const QDateTime& time);
QString modeTitle(const SplitPlan& plan);
QString familyText(const FamilyCounts& keys); // empty if there are none
QString connectionText(const Profile& profile);
QString readOnlyAdvice(const Profile& profile);
QString paragraphs(const QStringList& sentences);
Cell outcomeCell(JobEvent::Outcome outcome);

} // namespace kc::ui
