#include "core/demo/shopkey.h"

#include "core/journal/journal.h"

namespace kc::shop {
namespace {

MarkerState stateNamed(std::string_view name)
{
    for (const MarkerState state : {MarkerState::Dual, MarkerState::Split, MarkerState::Parts, MarkerState::Done}) {
        if (markerName(state) == name)
            return state;
    }
    return MarkerState::None;
}

void addRead(Batch& batch, const std::string& key, KeyType type)
{
    if (type == KeyType::SortedSet)
        batch.addUnmarked({"ZREVRANGE", key, "0", "9"});
    else if (type == KeyType::List)
        batch.addUnmarked({"LRANGE", key, "0", "-1"});
    else
        batch.addUnmarked({type == KeyType::Hash ? "HGETALL" : "GET", key});
}

} // namespace

ShopKey::ShopKey(std::string name, KeyType type)
{
    m_unsplit.isFamily = name.contains('*');
    m_unsplit.source = std::move(name);
    m_unsplit.type = type;
    m_markerKey = markerKey(m_unsplit);
}

void ShopKey::askForMarker(Batch& batch) const
{
    batch.add({"HMGET", m_markerKey, "job", "state"}); // in our own spelling, to stay out of the hot keys
}

void ShopKey::readMarker(const Reply& reply)
{
    m_state = stateNamed(reply[1].text());
    const std::string_view jobId = reply[0].text();
    if (jobId == m_jobId)
        return;
    m_jobId = jobId;
    m_layout.reset();
    if (jobId.empty())
        return;
    if (const Result<JobRecord> job = journal::find(fromUtf8(jobId)))
        m_layout.emplace(job->plan);
}

Seconds ShopKey::deadline() const
{
    return std::chrono::milliseconds((m_layout ? m_layout->plan() : m_unsplit).deadlineMs);
}

std::string ShopKey::partFor(std::string_view element) const
{
    return m_layout->partKey(m_unsplit.source, m_layout->labelFor(element));
}

std::vector<std::string> ShopKey::keysToWrite(std::string_view element) const
{
    if (m_state == MarkerState::None)
        return {m_unsplit.source};
    // A new score can move a member to another range or period, which takes more than an increment. The shop does
    // without those writes.
    if (!m_layout || m_layout->plan().strategy > Strategy::Groups)
        return {};
    if (m_state == MarkerState::Done)
        return {partFor(element)};
    return {m_unsplit.source, partFor(element)};
}

std::optional<std::string> ShopKey::keyToRead(std::string_view element) const
{
    if (m_state <= MarkerState::Dual)
        return m_unsplit.source;
    return m_layout ? std::optional(partFor(element)) : std::nullopt;
}

void ShopKey::readWhole(Batch& batch, const std::string& source, uint32_t turn) const
{
    if (m_state <= MarkerState::Dual) {
        addRead(batch, source, m_unsplit.type);
    } else if (m_layout && m_layout->isFixed()) {
        const std::vector<std::string>& labels = m_layout->fixedLabels();
        addRead(batch, m_layout->partKey(source, labels[turn % labels.size()]), m_layout->partType());
    } else if (m_layout) {
        addRead(batch, m_layout->manifestKey(source), KeyType::Hash);
    }
}

} // namespace kc::shop
