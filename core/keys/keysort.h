#pragma once

#include "core/keys/keyquery.h"

namespace kc {

// Orders the view's rows as its query asks. Ties go by size, largest first.
void sortRows(KeyView& view, const std::stop_token& stop);

} // namespace kc
