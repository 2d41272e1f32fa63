#pragma once

#include "core/journal/jobrecord.h"

#include <functional>

class QWidget;

namespace kc::ui {

// Gives the profile through which a job's server is reached: the saved connection as it is now, or else the job's own
// copy. A job may have come from someone else, so that copy is shown to the user before anything is sent to it.
void chooseJobConnection(QWidget* parent, const JobRecord& job, const std::function<void(const Profile&)>& onChosen);

} // namespace kc::ui
