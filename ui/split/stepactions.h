#pragma once

#include "ui/session/jobcontroller.h"

class QWidget;

namespace kc::ui {

// What the button that starts a step says.
QString actionTitle(const JobRecord& job, Step step);

// Starts a step, asking first unless it only reads or resumes a copy.
void requestStep(QWidget* parent, JobController& job, Step step, bool isDemo);

} // namespace kc::ui
