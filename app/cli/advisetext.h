#pragma once

#include "core/advice/advice.h"

namespace kc::cli {

QString adviceText(const Diagnosis& diagnosis, const std::vector<Advice>& advice);

} // namespace kc::cli
