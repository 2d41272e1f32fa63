#include "core/browse/keybrowser.h"

#include "core/scan/keywalk.h"

#include <QObject>

namespace kc {
namespace {

// A list item or a set member can only be had whole, and may be as long as the server allows a string to be.
constexpr int64_t ReplyLimit = 600 * MiB;
constexpr int64_t PageBytes = 256 * KiB;

} // namespace

KeyBrowser::KeyBrowser(Endpoint endpoint, JobControl& control)
    : m_endpoint(std::move(endpoint))
    , m_control(control)
{
}

Status KeyBrowser::select(int database)
{
    if (!m_session || !m_session->connection().isOpen()) {
        m_reader.reset();
        KC_LET(session, ReadSession::open(m_endpoint, Pace::Auto, m_control));
        m_session = std::move(session);
        m_session->connection().setReplyLimit(ReplyLimit);
    }
    return m_session->select(database);
}

Result<KeyFacts> KeyBrowser::probe(const KeyRef& key, const Thresholds& thresholds, KeyProber::Depth depth)
{
    KC_TRY(select(key.database));
    Probe result;
    KeyProber prober(m_session->features(), thresholds, m_session->model(), {depth},
                     [&](std::span<Probe> probes) { result = probes.front(); });
    prober.add({.name = key.name});
    Pipeline& pipeline = m_session->pipeline();
    KC_TRY(pipeline.run([&] { return prober.nextRequest(pipeline.slice()); }));
    if (result.denied)
        return fail(Error::Kind::Denied,
                    QObject::tr("The server refused to measure this key. Check this user's key patterns."));
    return result.facts;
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
    KC_TRY(select(m_readerDatabase));
    if (!m_reader)
        return fail(Error::Kind::Changed, QObject::tr("The key or the connection is gone. Measure the key again."));
    ContentPage page;
    const size_t wanted = m_readsString ? 1 : PageElements;
    for (int64_t bytes = 0; !m_reader->atEnd() && page.elements.size() < wanted && bytes < PageBytes;) {
        KC_LET(elements, m_reader->next(wanted - page.elements.size()));
        for (Element& element : elements) {
            bytes += element.nameLength + (element.value.empty() ? 0 : element.valueLength);
            page.elements.push_back(std::move(element));
        }
    }
    page.isLast = m_reader->atEnd();
    return page;
}

} // namespace kc
