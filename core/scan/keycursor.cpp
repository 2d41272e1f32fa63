#include "core/scan/keycursor.h"

#include "core/redis/servererror.h"

#include <QObject>

#include <cmath>

namespace kc {
namespace {

constexpr size_t LeastCount = 16;
constexpr size_t MostCount = 1024; // few enough that the keys are still in the server's cache when we ask about them
constexpr uint64_t LaneCount = 16;
constexpr int64_t LeastKeysForLanes = 10'000;

// How far through a plain scan this cursor is.
double positionOf(std::string_view cursor)
{
    double position = 0;
    double weight = 0.5;
    for (uint64_t bits = parseNumber<uint64_t>(cursor).value_or(0); bits != 0; bits /= 2) {
        position += bits % 2 == 1 ? weight : 0;
        weight /= 2;
    }
    return position;
}

} // namespace

KeyCursor::KeyCursor(std::string match, std::optional<int64_t> tableKeys, std::function<void(std::string_view)> onName,
                     std::function<void(int64_t)> onPassedOver)
    : m_match(std::move(match))
    , m_tableKeys(tableKeys)
    , m_onName(std::move(onName))
    , m_onPassedOver(std::move(onPassedOver))
{
}

Request KeyCursor::nextRequest(Seconds slice)
{
    const auto keysBehind = [this](const Lane& lane) {
        return (positionOf(lane.cursor) - lane.start) * static_cast<double>(m_tableKeys.value_or(0));
    };
    const auto lanes = static_cast<double>(m_lanes.size());
    const double even = static_cast<double>(std::clamp(m_cost.unitsIn(slice), LeastCount, MostCount)) / lanes;
    double meanBehind = 0;
    for (const Lane& lane : m_lanes)
        meanBehind += keysBehind(lane) / lanes;

    m_waiting = true;
    Request request{{}, &m_cost, 0, [this](ReplyIterator pages) { return absorb(pages); }};
    for (Lane& lane : m_lanes) {
        lane.count = static_cast<size_t>(std::lround(std::clamp(even + meanBehind - keysBehind(lane), 1.0, 2 * even)));
        request.units += lane.count;
        if (m_match.empty())
            request.batch.add({"SCAN", lane.cursor, "COUNT", std::to_string(lane.count)});
        else
            request.batch.add({"SCAN", lane.cursor, "COUNT", std::to_string(lane.count), "MATCH", m_match});
    }
    return request;
}

Status KeyCursor::absorb(ReplyIterator pages)
{
    int64_t passedOver = 0;
    for (Lane& lane : m_lanes) {
        const Reply page = pages.take();
        if (page.isError())
            return fail(explainServerError(page, "SCAN"));
        const Reply names = page[1];
        if (page[0].text().empty() || !names.isArray())
            return fail(Error::Kind::Protocol,
                        QObject::tr("The server's answer to SCAN is not a cursor and a list of keys."));
        lane.cursor = page[0].text();
        for (const Reply name : names)
            m_onName(name.text());
        if (!m_match.empty())
            passedOver += static_cast<int64_t>(lane.count) - static_cast<int64_t>(names.size());
    }
    m_onPassedOver(passedOver);

    std::erase_if(m_lanes, [](const Lane& lane) {
        return lane.cursor == "0" || (lane.end && positionOf(lane.cursor) >= *lane.end);
    });
    if (std::exchange(m_isFirstPage, false) && !m_lanes.empty())
        splitIfCountingFromTheTop();
    m_waiting = false;
    return {};
}

void KeyCursor::splitIfCountingFromTheTop()
{
    const int64_t keys = m_tableKeys.value_or(0);
    const double impliedCount = positionOf(m_lanes[0].cursor) * static_cast<double>(keys);
    if (keys < LeastKeysForLanes || std::abs(impliedCount / static_cast<double>(m_lanes[0].count) - 1) > 0.3)
        return;
    for (uint64_t start = 1; start < LaneCount; ++start)
        m_lanes.push_back({std::to_string(start), positionOf(std::to_string(start))});
    // The last lane has no end of its own, and so runs until the server says that the scan is over.
    for (Lane& lane : std::span(m_lanes).first(LaneCount - 1))
        lane.end = lane.start + 1.0 / LaneCount;
}

} // namespace kc
