#include "core/triage/keysizer.h"

namespace kc {
namespace {

class Sizer {
public:
    Sizer(ReadSession& session, const Thresholds& thresholds, Guarded<KeySizes>& sizes)
        : m_session(session)
        , m_thresholds(thresholds)
        , m_sizes(sizes)
    {
    }

    Status sizeIn(int database, const std::vector<WantedKey>& keys)
    {
        std::vector<std::string> names;
        for (const WantedKey& key : keys) {
            if (key.database.value_or(database) == database && !std::ranges::contains(names, key.name))
                names.push_back(key.name);
        }
        if (names.empty())
            return {};
        KC_TRY(m_session.select(database));
        if (m_session.server().evictionPolicy.endsWith("-lfu"))
            KC_TRY(readFrequencies(database, names));
        KeyProber prober(m_session.features(), m_thresholds, m_session.model(), {KeyProber::Depth::Everything},
                         [&](std::span<Probe> probes) { record(database, probes); });
        for (const std::string& name : names)
            prober.add({.name = name});
        Pipeline& pipeline = m_session.pipeline();
        return pipeline.run([&] { return prober.nextRequest(pipeline.slice()); });
    }

    bool mayExist(const std::string& name) const { return m_mayExist.contains(name); }

private:
    Status readFrequencies(int database, const std::vector<std::string>& names)
    {
        Request request;
        for (const std::string& name : names)
            request.batch.add({"OBJECT", "FREQ", name});
        request.onReplies = [&](ReplyIterator replies) {
            for (const std::string& name : names) {
                if (const std::optional<int64_t> counter = replies.take().integer())
                    m_sizes.update([&](KeySizes& sizes) { sizes.frequencies[{database, name}] = *counter; });
            }
            return Status();
        };
        return m_session.pipeline().run(std::move(request));
    }

    void record(int database, std::span<const Probe> probes)
    {
        for (const Probe& probe : probes) {
            if (!probe.facts.gone)
                m_mayExist.insert(probe.name);
            if (probe.facts.gone || probe.facts.bytes >= 0 || probe.facts.type != KeyType::Unknown)
                m_sizes.update([&](KeySizes& sizes) { sizes.facts[{database, probe.name}] = probe.facts; });
        }
    }

    ReadSession& m_session;
    const Thresholds& m_thresholds;
    Guarded<KeySizes>& m_sizes;
    std::set<std::string> m_mayExist;
};

} // namespace

std::optional<KeySizes::Place> KeySizes::placeOf(const std::string& name) const
{
    std::optional<Place> place;
    std::pair<int64_t, int64_t> biggest;
    for (const auto& [key, found] : facts) {
        if (found.gone || key.name != name)
            continue;
        const std::pair size(found.bytes, found.length);
        const bool isBiggest = !place || size > biggest;
        place = Place{isBiggest ? key.database : place->database, place.has_value()};
        biggest = isBiggest ? size : biggest;
    }
    return place;
}

Status sizeKeys(const Node& node, const Shard& shard, const std::vector<WantedKey>& keys, const Thresholds& thresholds,
                Pace pace, Guarded<KeySizes>& sizes, JobControl& control)
{
    if (keys.empty())
        return {};
    KC_LET(session, ReadSession::open(node, shard, pace, control));
    std::set<int> databases{node.endpoint.database.value_or(0)};
    for (const auto& [database, size] : session->server().databases)
        databases.insert(database);
    for (const WantedKey& key : keys)
        databases.insert(key.database.value_or(*databases.begin()));

    Sizer sizer(*session, thresholds, sizes);
    Status status;
    for (const int database : databases) {
        if (const Status sized = sizer.sizeIn(database, keys); !sized)
            status = sized;
        if (!status && status.error().kind != Error::Kind::Denied) // SELECT may be, and database 0 still answer
            break;
    }
    for (const WantedKey& key : keys) {
        if (status && !key.database && !sizer.mayExist(key.name))
            sizes.update([&](KeySizes& current) { current.inNoDatabase.insert(key.name); });
    }
    return status;
}

} // namespace kc
