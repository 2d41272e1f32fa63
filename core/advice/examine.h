#pragma once

#include "core/advice/keyprofile.h"
#include "core/browse/keybrowser.h"

namespace kc {

struct ExamineOptions {
    Thresholds thresholds;
    std::optional<Seconds> timeLimit = 3s; // for the walk; without one, every element is seen
    Seconds changeSpell = 1s;              // between two readings of some of a hash's fields
};

// Reads a key in small paced slices, and writes nothing. A missing key comes back as gone.
// `onProgress` hears the fraction of the elements that have been seen.
Result<KeyProfile> examineKey(KeyBrowser& browser, const KeyRef& key, const ExamineOptions& options,
                              const std::function<void(double)>& onProgress = {});

} // namespace kc
