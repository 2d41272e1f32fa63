#pragma once

#include "core/base/result.h"
#include "core/keys/ledger.h"

namespace kc {

enum class Theme { System, Light, Dark };

// The user's own folder for stored data, made if need be and readable only by them.
QString dataDirectory();

// What the window remembers. A value that is missing or damaged has its default.
struct Preferences {
    Thresholds thresholds;
    int64_t memoryBudget = Ledger::DefaultBudget;
    Theme theme = Theme::System;

    static Preferences load();
    Status save() const;
};

} // namespace kc
