#pragma once

#include "core/redis/connection.h"

namespace kc {

// A key that no application uses, for commands that need one to show whether they work.
constexpr std::string_view UnusedKey = "keycleave:unused:9f1c6e0b";

// The same for a cluster, where a node answers only for keys of its own slots.
std::string unusedKeyIn(size_t slot);

// What a server lets this connection do. Found by trying, never from a version number.
struct Features {

    bool memoryUsage = false;
    bool noTouch = false;         // reading a key leaves its idle time and LFU counter alone
    bool runningTotals = false;   // MEMORY USAGE is exact and cheap at any length
    bool compressedLists = false; // a long list can take very little memory
    bool time = false;

    // Also names the connection and turns NO-TOUCH on, so it must never be used for writing afterwards: some
    // servers crash when a write with NO-TOUCH wakes a blocked client.
    static Result<Features> prepareForReading(Connection& connection, std::string_view unusedKey);
};

} // namespace kc
