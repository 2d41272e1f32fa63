#include "core/advice/siblings.h"

#include "core/advice/namepatterns.h"

namespace kc {
namespace {

constexpr int MostPages = 25;
constexpr size_t PageKeys = 200;
constexpr size_t LeastFound = 20;
constexpr size_t MostMeasured = 100;

struct NameSample {
    int64_t listed = 0;
    std::vector<std::string> matching;
    bool isEveryKey = false;
};

// SCAN goes in the order of the names' hashes, so its first pages are a fair sample.
Result<NameSample> sampleNames(Pipeline& pipeline, const std::string& pattern)
{
    NameSample sample;
    UnitCost cost(2us);
    std::string cursor = "0";
    const auto take = [&](ReplyIterator replies) {
        const Reply page = replies.take();
        cursor = page[0].text();
        sample.isEveryKey = cursor == "0";
        for (const Reply name : page[1]) {
            ++sample.listed;
            if (patternOfName(name.text()) == pattern)
                sample.matching.emplace_back(name.text());
        }
        return Status();
    };
    for (int page = 0; page < MostPages && !sample.isEveryKey && !cursor.empty(); ++page)
        KC_TRY(pipeline.run({Batch({"SCAN", cursor, "COUNT", std::to_string(PageKeys)}), &cost, PageKeys, take}));
    return sample;
}

Result<std::vector<KeyFacts>> measure(ReadSession& session, std::span<const std::string> names)
{
    std::vector<KeyFacts> keys;
    const bool lengthIsHarmless = session.features().noTouch || !session.server().evictsByUse();
    KeyProber prober(session.features(), {}, session.model(),
                     {lengthIsHarmless ? KeyProber::Depth::Contents : KeyProber::Depth::Everything},
                     [&](std::span<Probe> probes) {
                         for (const Probe& probe : probes) {
                             if (probe.finished && !probe.facts.gone && probe.facts.bytes >= 0)
                                 keys.push_back(probe.facts);
                         }
                     });
    for (const std::string& name : names)
        prober.add({.name = name});
    KC_TRY(session.pipeline().run([&] { return prober.nextRequest(session.pipeline().slice()); }));
    return keys;
}

} // namespace

Result<std::optional<Siblings>> sampleSiblings(ReadSession& session, const Deployment& deployment, const KeyRef& key,
                                               const KeyFacts& facts)
{
    Siblings siblings{patternOfName(key.name)};
    if (siblings.pattern == key.name)
        return std::nullopt;
    KC_LET(offered, session.connection().attempt({"SCAN", "0", "COUNT", "1"}));
    if (!offered)
        return std::nullopt;
    KC_LET(sample, sampleNames(session.pipeline(), siblings.pattern));
    KC_LET(keys, measure(session, std::span(sample.matching).first(std::min(sample.matching.size(), MostMeasured))));
    if (keys.size() < LeastFound)
        return std::nullopt;

    ServerState all = deployment.isCluster() ? deployment.total() : session.server();
    siblings.keys =
        std::ssize(sample.matching) * std::max(all.databases[key.database].keys, sample.listed) / sample.listed;
    siblings.sampled = std::ssize(keys);
    for (const KeyFacts& one : keys) {
        const int64_t length = one.length >= 0 ? one.length : facts.length;
        siblings.expiring += one.ttlMs >= 0 ? 1 : 0;
        siblings.strings += one.type == KeyType::String ? 1 : 0;
        siblings.bytesEach += one.bytes;
        siblings.valueBytesEach += length;
        siblings.longestValue = std::max(siblings.longestValue, length);
    }
    siblings.bytesEach /= siblings.sampled;
    siblings.valueBytesEach /= siblings.sampled;
    return siblings;
}

} // namespace kc
