#pragma once

#include "core/keys/keyref.h"
#include "core/plan/plan.h"

namespace kc::ui {

// What the wizard is opened on.
struct SplitTarget {
    KeyRef key; // or a family's pattern
    bool isFamily = false;
    std::vector<Group> groups; // to start from, in place of the recommended plan

    bool operator==(const SplitTarget&) const = default;
};

} // namespace kc::ui
