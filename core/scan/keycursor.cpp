#include "core/scan/keycursor.h"

#include "core/redis/servererror.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t LeastCount = 10;
constexpr size_t MostCount = 2000;

} // namespace

KeyCursor::KeyCursor(std::string match, std::function<void(std::string_view)> onName,
                     std::function<void(int64_t)> onVisited)
    : m_match(std::move(match))
    , m_onName(std::move(onName))
    , m_onVisited(std::move(onVisited))
{
}

Request KeyCursor::nextRequest(Seconds slice)
{
    m_ready = false;
    const size_t count = std::clamp(m_cost.unitsIn(slice), LeastCount, MostCount);
    const std::string countText = std::to_string(count);
    return {m_match.empty() ? Batch({"SCAN", m_cursor, "COUNT", countText})
                            : Batch({"SCAN", m_cursor, "COUNT", countText, "MATCH", m_match}),
            &m_cost, count, [this, count](ReplyIterator replies) { return absorb(replies.take(), count); }};
}

Status KeyCursor::absorb(Reply page, size_t count)
{
    if (page.isError())
        return fail(explainServerError(page, "SCAN"));
    if (page[0].text().empty() || !page[1].isArray())
        return fail(Error::Kind::Protocol, QObject::tr("The server's answer to SCAN is not a cursor and a list of keys."));
    m_cursor = page[0].text();
    m_ready = m_cursor != "0";
    for (const Reply name : page[1])
        m_onName(name.text());
    m_onVisited(static_cast<int64_t>(m_match.empty() ? page[1].size() : count));
    return {};
}

} // namespace kc
