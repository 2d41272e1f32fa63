#pragma once

#include "core/transfer/guard.h"

namespace kc {

struct Patience {
    Seconds time{};
    bool outlastsFullServer = false; // the step can go on without the writes that such a server refuses
};

// After a lost connection, a moved slot or a failover nothing is known of what was in flight, so the attempt starts
// over.
Status attemptPatiently(Link& link, Guard& guard, Patience patience, const std::function<Status()>& attempt);

} // namespace kc
