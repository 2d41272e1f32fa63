#include "core/demo/shop.h"

#include <QUuid>

#include <random>

namespace kc::shop {
namespace {

using std::to_string;

class Stocker {
public:
    explicit Stocker(Connection& connection)
        : m_connection(connection)
    {
    }

    void add(Command command)
    {
        m_batch.addUnmarked(command);
        if (m_batch.wire().size() > 256 * KiB)
            flush();
    }

    Status finish()
    {
        flush();
        return m_status;
    }

    int between(int low, int high) { return std::uniform_int_distribution(low, high)(m_random); }
    std::string number(int low, int high) { return to_string(between(low, high)); }

    std::string uuid()
    {
        std::array<uint32_t, 4> words{};
        std::ranges::generate(words, [this] { return static_cast<uint32_t>(m_random()); });
        const QByteArrayView bytes(reinterpret_cast<const char*>(words.data()), sizeof(words));
        return QUuid::fromRfc4122(bytes).toByteArray(QUuid::WithoutBraces).toStdString();
    }

    std::string prose(size_t length)
    {
        constexpr std::array words{"oak ", "linen ", "steel ", "compact ", "travel ", "lamp ", "kettle ", "chair "};
        std::string text;
        while (text.size() < length)
            text += words[m_random() % words.size()];
        return text;
    }

    std::string productJson(int id)
    {
        return R"({"id":)" + to_string(id) + R"(,"name":")" + prose(16) + R"(","price_cents":)" + number(199, 49'999)
            + R"(,"in_stock":true,"description":")" + prose(static_cast<size_t>(between(200, 900))) + "\"}";
    }

private:
    void flush()
    {
        if (m_status)
            m_status = m_connection.exchange(m_batch).transform([](const Replies&) {});
        m_batch = {};
    }

    Connection& m_connection;
    Batch m_batch;
    Status m_status;
    std::mt19937 m_random{2026}; // the same shop every time
};

void addOrdinaryKeys(Stocker& shop)
{
    for (int id = 1; id <= Users; ++id) {
        const std::string user = "user:" + to_string(id);
        shop.add({"HSET", user + ":profile", "email", "customer" + to_string(id) + "@example.com", "locale", "en",
                  "points", shop.number(0, 9000), "interests", shop.prose(30)});
        if (id % 3 == 0) {
            shop.add({"HSET", user + ":cart", "sku:" + shop.number(1, Products), shop.number(1, 4)});
            shop.add({"EXPIRE", user + ":cart", shop.number(90'000, 600'000)});
        }
        if (id % 4 == 0)
            shop.add({"SADD", user + ":wishlist", shop.number(1, Products), shop.number(1, Products)});
        if (id % 2 == 0)
            shop.add({"HSET", "order:" + to_string(700'000 + id), "user", to_string(id), "state", "shipped",
                      "total_cents", shop.number(500, 90'000)});
    }
    for (int id = 1; id <= Products; ++id) {
        const std::string product = "product:" + to_string(id);
        shop.add({"SET", product + ":detail", shop.productJson(id), "EX", shop.number(7'200, 86'000)});
        if (id % 4 == 0)
            shop.add({"RPUSH", product + ":reviews", shop.prose(300), shop.prose(500), shop.prose(200)});
        if (id % 20 == 0)
            shop.add({"SET", "cache:page:category-" + to_string(id / 20), shop.prose(14'000), "EX",
                      shop.number(2'000, 3'500)});
    }
}

// The application sets a TTL on only one session in ten, so they pile up.
void addSessions(Stocker& shop)
{
    for (int i = 0; i < 120'000; ++i) {
        const std::string key = "session:" + shop.uuid();
        const std::string value = R"({"user":)" + shop.number(1, Users) + R"(,"csrf":")" + shop.uuid()
            + R"(","recently_viewed":")" + shop.prose(80) + "\"}";
        if (i % 10 == 0)
            shop.add({"SET", key, value, "EX", shop.number(7'200, 80'000)});
        else
            shop.add({"SET", key, value});
    }
}

void addBigKeys(Stocker& shop)
{
    for (int i = 0; i < 150'000; ++i) {
        const std::string id = to_string(i);
        shop.add({"HSET", "inventory:stock", "sku:" + id, shop.number(0, 500)});
        if (i < 110'000)
            shop.add({"ZADD", "leaderboard:bestsellers", shop.number(1, 100'000), "sku:" + id});
        if (i < 80'000)
            shop.add({"SADD", "newsletter:subscribers", "customer" + id + "@example.com"});
        if (i < 45'000)
            shop.add({"RPUSH", "queue:emails:failed",
                      R"({"to":"customer)" + id + R"(@example.com","template":"receipt","error":"mailbox full"})"});
        if (i < 40'000)
            shop.add({"XADD", "events:checkout", "*", "order", id, "basket", shop.prose(60)});
    }

    std::string catalogue = "[" + shop.productJson(0);
    for (int id = 1; id < 18'000; ++id)
        catalogue += ',' + shop.productJson(id);
    shop.add({"SET", "cache:catalog:full", catalogue + ']'});

    // Sampling sees 300 small fields here, and misses the one that matters.
    for (int i = 0; i < 300; ++i)
        shop.add({"HSET", "config:storefront", "flag:" + to_string(i), i % 3 == 0 ? "off" : "on"});
    shop.add({"HSET", "config:storefront", "hero_image", shop.prose(5 * MiB)});
}

void addWorkerDatabase(Stocker& shop)
{
    shop.add({"SELECT", "1"});
    for (int i = 0; i < 6'000; ++i)
        shop.add({"SET", "job:" + shop.uuid() + ":result", shop.prose(300), "EX", shop.number(700'000, 2'000'000)});
    for (int i = 0; i < 14'000; ++i)
        shop.add({"ZADD", "job:schedule", to_string(1'800'000'000 + i * 60), shop.uuid()});
    shop.add({"SELECT", "0"});
}

} // namespace

Status fill(Connection& connection)
{
    Stocker shop(connection);
    addOrdinaryKeys(shop);
    addSessions(shop);
    addBigKeys(shop);
    addWorkerDatabase(shop);
    shop.add({"SET", "cache:page:home", shop.prose(900)});
    shop.add({"SLOWLOG", "RESET"});                         // filling is not the shop's traffic
    shop.add({"LRANGE", "queue:emails:failed", "0", "-1"}); // the dashboard was open before the demo was
    return shop.finish();
}

} // namespace kc::shop
