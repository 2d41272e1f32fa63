#pragma once

#include "core/redis/connection.h"

#include <atomic>

namespace kc::shop {

constexpr int Users = 20'000;
constexpr int Products = 8'000;

// Each sale takes a unit from the stock and adds it here, in one transaction, so a lost write shows in their sum.
constexpr std::string_view UnitsSoldKey = "stats:units-sold";

// Fills an empty server with the data of an online shop that has every problem Keycleave looks for.
Status fill(Connection& connection);

// Sends the shop's traffic until the connection's job is stopped. Its hot keys shift as time goes by. It follows
// the marker of any key that is being split, and writes none of them while `holdsWrites` is set.
Status driveTraffic(Connection& connection, const std::atomic_bool& holdsWrites);

} // namespace kc::shop
