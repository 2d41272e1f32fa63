#include "core/browse/keybrowser.h"

#include "core/scan/keywalk.h"
#include "core/topology/discovery.h"

#include <QObject>

namespace kc {
namespace {

// A list item or a set member can only be had whole, and may be as long as the server allows a string to be.
constexpr int64_t ReplyLimit = 600 * MiB;
constexpr int MostTries = 3;
constexpr int64_t PageBytes = 256 * KiB;

} // namespace

KeyBrowser::KeyBrowser(Endpoint endpoint, JobControl& control, Pace pace)
    : m_endpoint(std::move(endpoint))
    , m_control(control)
    , m_pace(pace)
{
}

// A primary has the freshest answer, and a few commands do not load it.
Status KeyBrowser::connectTo(const Shard& shard)
{
    m_reader.reset();
    m_session.reset();
    const auto replica = std::ranges::find_if(shard.replicas, [&](const Node& node) { return shard.isHealthy(node); });
    const Node& node = shard.primary.state || replica == shard.replicas.end() ? shard.primary : *replica;
    if (!node.state)
        return fail(node.state.error().kind, m_deployment->explain(node, node.state.error()));
    KC_LET(session, ReadSession::open(node, shard, m_pace, m_control));
    m_session = std::move(session);
    m_session->connection().setReplyLimit(ReplyLimit);
    m_sessionSlots = shard.owned;
    return {};
}

Status KeyBrowser::reach(const KeyRef& key)
{
    const size_t slot = slotOf(key.name);
    const bool isOpen = m_session && m_session->connection().isOpen();
    if (!isOpen) {
        KC_LET(found,
               m_deployment ? rediscover(m_endpoint, *m_deployment, m_control) : discover(m_endpoint, m_control));
        m_deployment = std::move(found);
    }
    if (!isOpen || !m_sessionSlots[slot]) {
        const Shard* shard = m_deployment->shardOf(slot);
        if (!shard)
            return fail(Error::Kind::Unavailable, QObject::tr("No node of the cluster serves slot %1.").arg(slot));
        KC_TRY(connectTo(*shard));
    }
    return m_session->select(key.database);
}

Result<Probe> KeyBrowser::probeHere(const KeyRef& key, const Thresholds& thresholds, KeyProber::Depth depth)
{
    Probe result;
    KeyProber prober(m_session->features(), thresholds, m_session->model(), {depth},
                     [&](std::span<Probe> probes) { result = probes.front(); });
    prober.add({.name = key.name});
    Pipeline& pipeline = m_session->pipeline();
    KC_TRY(pipeline.run([&] { return prober.nextRequest(pipeline.slice()); }));
    return result;
}

Result<KeyFacts> KeyBrowser::probe(const KeyRef& key, const Thresholds& thresholds, KeyProber::Depth depth)
{
    const auto ask = [&] { return probeHere(key, thresholds, depth); };
    const auto imports = [&](const Shard& shard) { return shard.importing[slotOf(key.name)]; };
    for (int tries = 1; tries <= MostTries; ++tries) {
        Result<Probe> found = reach(key).and_then(ask);
        if (found && found->redirected && std::ranges::any_of(m_deployment->shards, imports)) {
            KC_TRY(connectTo(*std::ranges::find_if(m_deployment->shards, imports)));
            m_sessionSlots.reset(); // this session serves only this key
            m_session->pipeline().setAsking(true);
            found = m_session->select(key.database).and_then(ask);
        }
        const bool isStale = found ? found->redirected : found.error().kind == Error::Kind::Restarted;
        if (!isStale && found && found->denied)
            return fail(Error::Kind::Denied,
                        QObject::tr("The server refused to measure this key. Check this user's key patterns."));
        if (!isStale)
            return found.transform([](const Probe& done) { return done.facts; });
        m_reader.reset();
        m_session.reset();
    }
    return fail(Error::Kind::Changed, QObject::tr("The key is on another node, or keeps moving. Try again."));
}

Result<KeyFacts> KeyBrowser::measure(const KeyRef& key, const Thresholds& thresholds)
{
    return probe(key, thresholds, KeyProber::Depth::Everything);
}

Result<KeyFacts> KeyBrowser::refine(const KeyRef& key, const std::function<void(double)>& onProgress)
{
    KC_LET(facts, probe(key, {}, KeyProber::Depth::Contents));
    if (facts.gone || facts.accuracy == Accuracy::Exact || !isCollection(facts.type) || facts.length <= 0)
        return facts;
    return walkKey(m_session->pipeline(), m_session->model(), key.name, facts, onProgress);
}

Result<KeyFacts> KeyBrowser::open(const KeyRef& key)
{
    m_reader.reset();
    KC_LET(facts, probe(key, {}, KeyProber::Depth::Contents));
    if (!facts.gone)
        m_reader =
            std::make_unique<ElementReader>(m_session->pipeline(), key.name, facts, ElementReader::Want::Contents);
    m_readerDatabase = key.database;
    m_readsString = facts.type == KeyType::String;
    return facts;
}

Result<ContentPage> KeyBrowser::nextPage()
{
    if (!m_reader || !m_session->connection().isOpen())
        return fail(Error::Kind::Changed, QObject::tr("The key or the connection is gone. Measure the key again."));
    KC_TRY(m_session->select(m_readerDatabase));
    ContentPage page;
    const size_t wanted = m_readsString ? 1 : PageElements;
    for (int64_t bytes = 0; !m_reader->atEnd() && page.elements.size() < wanted && bytes < PageBytes;) {
        KC_LET(elements, m_reader->next(wanted - page.elements.size()));
        for (ScannedElement& element : elements) {
            bytes += element.nameLength + (element.value.empty() ? 0 : element.valueLength);
            page.elements.push_back(std::move(element));
        }
    }
    page.isLast = m_reader->atEnd();
    return page;
}

} // namespace kc
