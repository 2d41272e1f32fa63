#include "core/demo/shop.h"

#include <QRandomGenerator>

#include <cmath>

namespace kc::shop {
namespace {

constexpr Seconds Beat = 10ms;
constexpr double SaleSeconds = 25;

// Rises and falls between 0 and 1.
double wave(double time, double period)
{
    return (1 - std::cos(2 * std::numbers::pi * time / period)) / 2;
}

Batch trafficAt(double time, QRandomGenerator& random)
{
    Batch batch;
    const auto send = [&](double perSecond, const std::function<void()>& call) {
        for (auto calls = static_cast<int>(perSecond * Beat.count() + random.generateDouble()); calls > 0; --calls)
            call();
    };
    // A few products get most of the visits.
    const auto product = [&] { return std::to_string(std::lround(std::pow(Products, random.generateDouble()))); };
    const auto user = [&] { return "user:" + std::to_string(random.bounded(1, Users)); };

    const std::string onSale = "product:" + std::to_string(1200 + 371 * (static_cast<int>(time / SaleSeconds) % 16));
    const double rush = wave(time, SaleSeconds);
    send(2600 * rush, [&] { batch.addUnmarked({"GET", onSale + ":detail"}); });
    send(250 + 700 * rush, [&] { batch.addUnmarked({"HINCRBY", "inventory:stock", "sku:" + product(), "-1"}); });
    send(350, [&] { batch.addUnmarked({"HGET", "inventory:stock", "sku:" + product()}); });
    send(900 + 500 * wave(time, 41), [&] { batch.addUnmarked({"HGET", "config:storefront", "flag:7"}); });
    send(650 * wave(time + 6, 17), [&] { batch.addUnmarked({"ZREVRANGE", "leaderboard:bestsellers", "0", "9"}); });
    send(120, [&] { batch.addUnmarked({"ZINCRBY", "leaderboard:bestsellers", "1", "sku:" + product()}); });
    send(420, [&] { batch.addUnmarked({"INCR", "stats:pageviews"}); });
    send(1500, [&] { batch.addUnmarked({"GET", "product:" + product() + ":detail"}); });
    send(600, [&] { batch.addUnmarked({"HGETALL", user() + ":profile"}); });
    send(200, [&] { batch.addUnmarked({"GET", "feature:new-checkout"}); }); // a key that nobody ever set
    return batch;
}

} // namespace

Status driveTraffic(Connection& connection)
{
    QRandomGenerator random(7);
    const TimePoint start = now();
    for (TimePoint beat = start;; beat = std::max(beat + Beat, now() - 10 * Beat)) {
        KC_TRY(connection.control().sleepFor(beat - now()));
        KC_TRY(connection.exchange(trafficAt(since(start).count(), random)));
    }
}

} // namespace kc::shop
