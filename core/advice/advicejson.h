#pragma once

#include "core/advice/advice.h"

namespace kc {

// Names are in their text form. What is not known is null.
QJsonObject adviceJson(const Diagnosis& diagnosis, const std::vector<Advice>& advice);

} // namespace kc
