#pragma once

#include "core/redis/pacer.h"

namespace kc {

// Opens a dropped connection again, with growing waits, until the trouble has lasted too long.
class BackOff {
public:
    Status reopen(Connection& connection, Pacer& pacer, Error cause);

    // Call after real work has succeeded: a server that accepts connections and then fails is still in trouble.
    void recovered(Pacer& pacer);

private:
    std::optional<TimePoint> m_troubleSince;
};

} // namespace kc
