#pragma once

#include "core/redis/connection.h"

namespace kc::shop {

constexpr int Users = 20'000;
constexpr int Products = 8'000;

// Fills an empty server with the data of an online shop that has every problem Keycleave looks for.
Status fill(Connection& connection);

// Sends the shop's traffic until the connection's job is stopped. Its hot keys shift as time goes by.
Status driveTraffic(Connection& connection);

} // namespace kc::shop
