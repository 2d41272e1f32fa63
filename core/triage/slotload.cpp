#include "core/scan/readsession.h"
#include "core/triage/heatreading.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t SlotsAtOnce = 512; // all of them in one reply would block the server for milliseconds
constexpr size_t SlotsKept = 10;
constexpr double LeastCpuWithoutKeys = 0.001; // more than a watch's guard takes in the slot where it waits

struct SlotCounters {
    int64_t keys = 0;
    std::optional<int64_t> micros;
    int64_t bytes = 0;
    TimePoint time;
};

using CountersBySlot = std::map<size_t, SlotCounters>;

Result<CountersBySlot> readCounters(Pipeline& pipeline)
{
    CountersBySlot counters;
    const auto absorb = [&counters](ReplyIterator replies) {
        for (const Reply entry : *replies) {
            const auto number = [&](std::string_view name) { return entry[1].field(name).integer(); };
            counters[static_cast<size_t>(entry[0].integer().value_or(0)) % SlotCount] = {
                number("key-count").value_or(0), number("cpu-usec"),
                number("network-bytes-in").value_or(0) + number("network-bytes-out").value_or(0), now()};
        }
        return Status();
    };
    UnitCost cost(500us);
    for (size_t first = 0; first < SlotCount; first += SlotsAtOnce) {
        const Batch batch(
            {"CLUSTER", "SLOT-STATS", "SLOTSRANGE", std::to_string(first), std::to_string(first + SlotsAtOnce - 1)});
        KC_TRY(pipeline.run({batch, &cost, 1, absorb}));
    }
    return counters;
}

// The counters run from the server's start, so only their growth says what is busy now.
std::vector<HeatReading> busiest(const CountersBySlot& before, const CountersBySlot& after)
{
    std::vector<HeatReading> readings;
    double total = 0;
    for (const auto& [slot, last] : after) {
        HeatReading reading{.slot = slot, .keyCount = last.keys, .share = static_cast<double>(last.keys)};
        if (last.micros) {
            const auto first = before.find(slot);
            if (first == before.end())
                continue;
            const double seconds = (last.time - first->second.time).count();
            reading.share = static_cast<double>(*last.micros - first->second.micros.value_or(0)) / 1e6 / seconds;
            reading.cpuShare = reading.share;
            reading.bytesPerSecond = static_cast<double>(last.bytes - first->second.bytes) / seconds;
        }
        if (reading.share > (last.keys > 0 ? 0 : LeastCpuWithoutKeys)) {
            total += reading.share;
            readings.push_back(std::move(reading));
        }
    }
    std::ranges::stable_sort(readings, std::greater(), &HeatReading::share);
    readings.resize(std::min(readings.size(), SlotsKept));
    for (HeatReading& reading : readings)
        reading.share /= total;
    return readings;
}

Status nameSomeKeys(Connection& connection, std::vector<HeatReading>& readings)
{
    Batch batch;
    for (const HeatReading& reading : readings)
        batch.add({"CLUSTER", "GETKEYSINSLOT", std::to_string(reading.slot.value_or(0)), "3"});
    if (batch.count() == 0)
        return {};
    KC_LET(replies, connection.exchange(batch));
    for (ReplyIterator reply = replies.begin(); HeatReading& reading : readings) {
        for (const Reply name : reply.take())
            reading.someKeys.emplace_back(name.text());
    }
    return {};
}

} // namespace

Status readSlotLoad(const Node& node, const Shard& shard, const HeatOptions& options, NodeHeat& heat,
                    JobControl& control)
{
    const auto missing = [] {
        return fail(Error::Kind::Denied,
                    QObject::tr("CLUSTER SLOT-STATS is not available: it needs a cluster of Redis 8.2 or Valkey 8.0 or "
                                "later, and a user that may run it."));
    };
    const TimePoint end = now() + options.duration;
    if (node.id.empty())
        return missing();
    KC_LET(session, ReadSession::open(node, shard, options.pace, control));
    KC_LET(offered, session->connection().attempt({"CLUSTER", "SLOT-STATS", "SLOTSRANGE", "0", "0"}));
    if (!offered)
        return missing();
    const TimePoint start = now();
    KC_LET(before, readCounters(session->pipeline()));
    CountersBySlot after = before;
    if (!before.empty() && before.begin()->second.micros) {
        KC_TRY(control.sleepFor(end - now() - since(start)));
        KC_LET(again, readCounters(session->pipeline()));
        after = std::move(again);
    } else {
        heat.notes << QObject::tr("Slots show only how many keys they hold, which is not heat. Turn on "
                                  "cluster-slot-stats-enabled for their CPU time and bytes.");
    }
    heat.readings = busiest(before, after);
    return nameSomeKeys(session->connection(), heat.readings);
}

} // namespace kc
