#pragma once

#include "core/remedy/remedyrequest.h"

class QWidget;

namespace kc::ui {

class Instance;

inline void openRemedy(QWidget& /*parent*/, Instance& /*instance*/, const RemedyRequest& /*request*/) {}

} // namespace kc::ui
