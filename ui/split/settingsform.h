#pragma once

#include "ui/base/form.h"
#include "ui/session/jobcontroller.h"

namespace kc::ui {

// The pace and limits of a job.
Form* makeSettingsForm(RunSettings& settings);

// The same in a dialog, for the job's next step.
void editSettings(QWidget* parent, JobController& job);

} // namespace kc::ui
