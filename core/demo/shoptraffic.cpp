#include "core/demo/shop.h"

#include "core/demo/shopkey.h"

#include <QRandomGenerator>

#include <array>
#include <cmath>
#include <numbers>

namespace kc::shop {
namespace {

constexpr Seconds Beat = 10ms;
constexpr double SaleSeconds = 25;
constexpr double DashboardSeconds = 3;

// Rises and falls between 0 and 1.
double wave(double time, double period)
{
    return (1 - std::cos(2 * std::numbers::pi * time / period)) / 2;
}

class Customers {
public:
    // Reads the markers, and gives the time that is allowed for acting on them.
    Result<Seconds> followMarkers(Connection& connection)
    {
        const std::array keys{&m_stock,   &m_bestsellers, &m_storefront, &m_profiles,
                              &m_details, &m_homePage,    &m_failedMail};
        Batch batch;
        for (const ShopKey* key : keys)
            key->askForMarker(batch);
        KC_LET(markers, connection.exchange(batch));
        Seconds deadline = 10 * Beat; // short enough for a job that has not been seen yet
        for (ReplyIterator marker = markers.begin(); ShopKey* key : keys) {
            key->readMarker(marker.take());
            deadline = std::min(deadline, key->deadline());
        }
        return deadline;
    }

    void addVisits(Batch& batch, double time)
    {
        const auto readField = [&](const ShopKey& hash, const std::string& field) {
            if (const std::optional<std::string> key = hash.keyToRead(field))
                batch.addUnmarked({"HGET", *key, field});
        };
        const auto readWhole = [&](const ShopKey& key, const std::string& name) {
            key.readWhole(batch, name, m_random.generate());
        };
        const std::string onSale = std::to_string(1200 + 371 * (static_cast<int>(time / SaleSeconds) % 16));
        repeat(2600 * wave(time, SaleSeconds), [&] { readWhole(m_details, "product:" + onSale + ":detail"); });
        repeat(3200, [&] { readWhole(m_homePage, "cache:page:home"); });
        repeat(350, [&] { readField(m_stock, "sku:" + product()); });
        repeat(900 + 500 * wave(time, 41), [&] { readField(m_storefront, "flag:7"); });
        repeat(650 * wave(time + 6, 17), [&] { readWhole(m_bestsellers, "leaderboard:bestsellers"); });
        repeat(420, [&] { batch.addUnmarked({"INCR", "stats:pageviews"}); });
        repeat(1500, [&] { readWhole(m_details, "product:" + product() + ":detail"); });
        repeat(600, [&] { readWhole(m_profiles, "user:" + std::to_string(m_random.bounded(1, Users)) + ":profile"); });
        repeat(200, [&] { batch.addUnmarked({"GET", "feature:new-checkout"}); }); // a key that nobody ever set
        // A dashboard counts the failed mail by fetching all of it.
        if (time >= m_nextDashboard) {
            readWhole(m_failedMail, "queue:emails:failed");
            m_nextDashboard = time + DashboardSeconds;
        }
    }

    void addSales(Batch& batch, double time)
    {
        int sold = 0;
        batch.addUnmarked({"MULTI"});
        repeat(250 + 700 * wave(time, SaleSeconds), [&] {
            const std::string sku = "sku:" + product();
            const std::vector<std::string> keys = m_stock.keysToWrite(sku);
            for (const std::string& key : keys)
                batch.addUnmarked({"HINCRBY", key, sku, "-1"});
            sold += keys.empty() ? 0 : 1;
        });
        batch.addUnmarked({"INCRBY", UnitsSoldKey, std::to_string(sold)});
        repeat(120, [&] {
            const std::string sku = "sku:" + product();
            for (const std::string& key : m_bestsellers.keysToWrite(sku))
                batch.addUnmarked({"ZINCRBY", key, "1", sku});
        });
        batch.addUnmarked({"EXEC"});
    }

private:
    void repeat(double perSecond, const std::function<void()>& call)
    {
        for (auto calls = static_cast<int>(perSecond * Beat.count() + m_random.generateDouble()); calls > 0; --calls)
            call();
    }

    // A few products get most of the visits.
    std::string product() { return std::to_string(std::lround(std::pow(Products, m_random.generateDouble()))); }

    QRandomGenerator m_random{7};
    ShopKey m_stock{"inventory:stock", KeyType::Hash};
    ShopKey m_bestsellers{"leaderboard:bestsellers", KeyType::SortedSet};
    ShopKey m_storefront{"config:storefront", KeyType::Hash};
    ShopKey m_profiles{"user:*:profile", KeyType::Hash};
    ShopKey m_details{"product:*:detail", KeyType::String};
    ShopKey m_homePage{"cache:page:home", KeyType::String};
    ShopKey m_failedMail{"queue:emails:failed", KeyType::List};
    double m_nextDashboard = 0;
};

} // namespace

Status driveTraffic(Connection& connection, const std::atomic_bool& holdsWrites)
{
    Customers customers;
    const TimePoint start = now();
    for (TimePoint beat = start;; beat = std::max(beat + Beat, now() - 10 * Beat)) {
        KC_TRY(connection.control().sleepFor(beat - now()));
        const TimePoint asked = now();
        KC_LET(deadline, customers.followMarkers(connection));
        Batch batch;
        customers.addVisits(batch, since(start).count());
        if (!holdsWrites)
            customers.addSales(batch, since(start).count());
        if (since(asked) < deadline)
            KC_TRY(connection.exchange(batch));
    }
}

} // namespace kc::shop
