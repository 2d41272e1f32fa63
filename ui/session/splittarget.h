#pragma once

#include "core/keys/keyref.h"

namespace kc::ui {

// What the wizard is opened on.
struct SplitTarget {
    KeyRef key; // or a family's pattern
    bool isFamily = false;

    bool operator==(const SplitTarget&) const = default;
};

} // namespace kc::ui
