#pragma once

#include "core/plan/plan.h"
#include "ui/base/form.h"

namespace kc::ui {

// What the plan's strategy needs to know. Only the fields of the current strategy are shown.
Form* makeStrategyForm(SplitPlan& plan);

// What most plans leave as it is.
Form* makeDetailsForm(SplitPlan& plan);

} // namespace kc::ui
