#include "core/scan/keycursor.h"

#include "core/redis/servererror.h"

#include <QObject>

#include <bit>
#include <cmath>

namespace kc {
namespace {

constexpr size_t LeastCount = 16;
constexpr size_t MostCount = 1024; // few enough that the keys are still in the server's cache when we ask about them
constexpr size_t MostDistantCount = 8192;
constexpr size_t LanesInStep = 16;
constexpr size_t MostStripes = 128;
constexpr int64_t LeastKeysForLanes = 4000;
constexpr size_t SlotTests = 16;

double mirrored(uint64_t bits)
{
    double position = 0;
    for (double weight = 0.5; bits != 0; bits /= 2, weight /= 2)
        position += bits % 2 == 1 ? weight : 0;
    return position;
}

double shareOfSlots(size_t count)
{
    return static_cast<double>(count) / SlotCount;
}

} // namespace

KeyCursor::KeyCursor(Options options, std::function<void(std::string_view)> onName,
                     std::function<void(int64_t)> onPassedOver)
    : m_options(std::move(options))
    , m_onName(std::move(onName))
    , m_onPassedOver(std::move(onPassedOver))
    , m_layout(m_options.held ? Layout::Untested : Layout::PerhapsBuckets)
{
    if (m_options.keys < LeastKeysForLanes || (m_options.held && m_options.held->count() < SlotTests))
        m_layout = Layout::Opaque;
}

double KeyCursor::positionOf(const Lane& lane) const
{
    const uint64_t cursor = parseNumber<uint64_t>(lane.cursor).value_or(0);
    return m_layout == Layout::Slots ? shareOfSlots(cursor % SlotCount) : mirrored(cursor);
}

void KeyCursor::chooseCounts(Stripe& stripe, Seconds slice) const
{
    const double density =
        static_cast<double>(m_options.keys) / (m_layout == Layout::Slots ? shareOfSlots(m_options.held->count()) : 1);
    const auto keysBehind = [&](const Lane& lane) { return (positionOf(lane) - lane.start) * density; };
    const auto lanes = static_cast<double>(stripe.size());
    const size_t most = m_layout == Layout::Opaque && m_options.pagesInFlight > 1 ? MostDistantCount : MostCount;
    const double even = static_cast<double>(std::clamp(m_cost.unitsIn(slice), LeastCount, most)) / lanes;
    double meanBehind = 0;
    for (const Lane& lane : stripe)
        meanBehind += keysBehind(lane) / lanes;
    for (Lane& lane : stripe) {
        double count = std::clamp(even + meanBehind - keysBehind(lane), 1.0, 2 * even);
        if (lane.end) { // what lies past it would be listed twice
            const double left = (*lane.end - positionOf(lane)) * density;
            count = std::min(count, std::max(left + 2 * std::sqrt(left), even / 8) + 1);
        }
        lane.count = static_cast<size_t>(std::lround(count));
    }
}

std::optional<Request> KeyCursor::nextRequest(Seconds slice)
{
    if (m_ready.empty() || m_allowance == 0)
        return std::nullopt;
    Stripe stripe = std::move(m_ready.front());
    m_ready.pop_front();
    if (m_layout == Layout::Untested)
        return testForSlots();
    --m_allowance;
    chooseCounts(stripe, slice);
    Request request{{}, &m_cost, 0, {}};
    for (const Lane& lane : stripe) {
        request.units += lane.count;
        if (m_options.match.empty())
            request.batch.add({"SCAN", lane.cursor, "COUNT", std::to_string(lane.count)});
        else
            request.batch.add({"SCAN", lane.cursor, "COUNT", std::to_string(lane.count), "MATCH", m_options.match});
    }
    request.onReplies = [this, stripe = std::move(stripe)](ReplyIterator pages) { return absorb(stripe, pages); };
    return request;
}

Status KeyCursor::absorb(Stripe stripe, ReplyIterator pages)
{
    int64_t passedOver = 0;
    for (Lane& lane : stripe) {
        const Reply page = pages.take();
        if (page.isError())
            return fail(isCommandRefused(page) && lane.cursor == "0" ? scanRefused()
                                                                     : explainServerError(page, "SCAN"));
        const Reply names = page[1];
        if (page[0].text().empty() || !names.isArray())
            return fail(Error::Kind::Protocol,
                        QObject::tr("The server's answer to SCAN is not a cursor and a list of keys."));
        lane.cursor = page[0].text();
        for (const Reply name : names)
            m_onName(name.text());
        if (!m_options.match.empty())
            passedOver += static_cast<int64_t>(lane.count) - static_cast<int64_t>(names.size());
    }
    m_onPassedOver(passedOver);
    m_allowance += 2;
    std::erase_if(
        stripe, [this](const Lane& lane) { return lane.cursor == "0" || (lane.end && positionOf(lane) >= *lane.end); });
    if (!stripe.empty() && m_layout == Layout::PerhapsBuckets)
        splitIfCountingFromTheTop(stripe[0]);
    else if (!stripe.empty())
        m_ready.push_back(std::move(stripe));
    return {};
}

size_t KeyCursor::stripeCount() const
{
    const size_t worthwhile = static_cast<size_t>(m_options.keys) / (2 * MostCount);
    return std::bit_ceil(std::clamp<size_t>(std::min(m_options.pagesInFlight, worthwhile), 1, MostStripes));
}

void KeyCursor::splitIfCountingFromTheTop(const Lane& first)
{
    const double impliedCount = positionOf(first) * static_cast<double>(m_options.keys);
    if (std::abs(impliedCount / static_cast<double>(first.count) - 1) > 0.3) {
        m_layout = Layout::Opaque;
        m_ready.push_back({first});
        return;
    }
    m_layout = Layout::Buckets;
    const size_t lanes = stripeCount() * LanesInStep;
    for (uint64_t cursor = 0; cursor < lanes; ++cursor) {
        if (cursor % LanesInStep == 0)
            m_ready.emplace_back();
        const double start = mirrored(cursor);
        // The last lane has no end of its own, and so runs until the server says that the scan is over.
        const auto end = cursor + 1 < lanes ? std::optional(start + 1 / static_cast<double>(lanes)) : std::nullopt;
        m_ready.back().push_back(
            {cursor == 0 && positionOf(first) < end ? first.cursor : std::to_string(cursor), start, end});
    }
}

// If cursors hold a slot, a scan that starts at one gives keys from just above it, and never from below.
Request KeyCursor::testForSlots()
{
    const std::vector<size_t> held = slotsIn(*m_options.held);
    std::vector<size_t> starts;
    Batch batch;
    for (size_t test = 0; test < SlotTests; ++test) {
        starts.push_back(held[held.size() * test / SlotTests]);
        batch.add({"SCAN", std::to_string(starts.back()), "COUNT", "4"});
    }
    starts.push_back(SlotCount);
    const auto judge = [this, starts](ReplyIterator pages) {
        size_t near = 0;
        bool below = false;
        for (size_t test = 0; test < SlotTests; ++test) {
            const Reply names = pages.take()[1];
            near += names.size() > 0 && slotOf(names[0].text()) < starts[test + 1] ? 1U : 0U;
            for (const Reply name : names)
                below = below || slotOf(name.text()) < starts[test];
        }
        m_layout = below ? Layout::PerhapsBuckets : Layout::Opaque;
        if (!below && near >= SlotTests * 3 / 4)
            splitBySlots();
        else
            m_ready.emplace_back(1);
        return Status();
    };
    return {std::move(batch), &m_cost, 4 * SlotTests, judge};
}

void KeyCursor::splitBySlots()
{
    m_layout = Layout::Slots;
    const std::vector<size_t> wanted = slotsIn(m_options.wanted);
    const size_t lanes = std::min(stripeCount(), wanted.size());
    for (size_t lane = 0; lane < lanes; ++lane) {
        const size_t first = wanted[wanted.size() * lane / lanes];
        const size_t last = wanted[wanted.size() * (lane + 1) / lanes - 1];
        m_ready.push_back({{std::to_string(first), shareOfSlots(first), shareOfSlots(last + 1)}});
    }
}

} // namespace kc
