#include "core/base/units.h"
#include "core/redis/features.h"
#include "core/triage/heatreading.h"

#include <QObject>

#include <cmath>

namespace kc {
namespace {

// Tracking every call costs the server a third more for each. This many a second rank the keys well enough.
constexpr int64_t TrackedCallsPerSecond = 2000;
constexpr int64_t MostSampleRatio = 200;
constexpr auto CleanUpTime = 200ms;

Reply runOf(const Replies& replies)
{
    return replies[replies.size() - 1][0];
}

double numberIn(Reply run, std::string_view name)
{
    return static_cast<double>(run.field(name).integer().value_or(0));
}

std::optional<int64_t> startOf(Reply run)
{
    return run.field("collection-start-time-unix-ms").integer();
}

std::vector<HeatReading> readingsOf(Reply run)
{
    const double ratio = std::max(1.0, numberIn(run, "sample-ratio"));
    const double seconds = std::max(1.0, numberIn(run, "collection-duration-ms")) / 1000;
    std::map<std::string_view, HeatReading> byName;
    const auto forEachIn = [&](std::string_view list, const auto& take) {
        const Reply pairs = run.field(list);
        for (ReplyIterator item = pairs.begin(); item != pairs.end();) {
            const std::string_view name = item.take().text();
            byName[name].key = name;
            take(byName[name], ratio * static_cast<double>(item.take().integer().value_or(0)));
        }
    };
    forEachIn("by-cpu-time-us", [&](HeatReading& reading, double micros) {
        reading.cpuShare = std::min(1.0, micros / 1e6 / seconds);
        reading.share = micros / std::max({1.0, micros, numberIn(run, "all-commands-all-slots-us")});
    });
    forEachIn("by-net-bytes", [&](HeatReading& reading, double bytes) {
        reading.bytesPerSecond = bytes / seconds;
        if (!reading.cpuShare)
            reading.share = bytes / std::max({1.0, bytes, numberIn(run, "net-bytes-all-commands-all-slots")});
    });
    std::vector<HeatReading> readings;
    readings.reserve(byName.size());
    for (auto& [name, reading] : byName) {
        if (!name.starts_with(UnusedKey)) // a watch's guard waits on it
            readings.push_back(std::move(reading));
    }
    return readings;
}

// A server has one run, with no owner. Ours is known by its start, and is still active, so nobody can have begun
// another without stopping it.
Status finishRun(Connection& connection, int64_t start, NodeHeat& heat)
{
    KC_LET(replies, connection.call({"HOTKEYS", "GET"}));
    if (startOf(runOf(replies)) != start)
        return fail(Error::Kind::Changed, QObject::tr("Someone else took over HOTKEYS meanwhile. Measure again."));
    heat.readings = readingsOf(runOf(replies));
    KC_TRY(connection.exchange(Batch({"HOTKEYS", "STOP"}).add({"HOTKEYS", "RESET"})));
    return {};
}

// Starting a run would erase a finished one.
Status readOthersRun(Reply run, NodeHeat& heat)
{
    if (numberIn(run, "tracking-active") == 0)
        return fail(Error::Kind::Denied,
                    QObject::tr("HOTKEYS holds the result of an earlier run, which was left alone. Run HOTKEYS RESET "
                                "when nobody needs it."));
    heat.readings = readingsOf(run);
    heat.notes << QObject::tr("Someone else's HOTKEYS run was read and left running. Its figures cover %1.")
                      .arg(formatDuration(Seconds(numberIn(run, "collection-duration-ms") / 1000)));
    return {};
}

} // namespace

Status readHotKeys(const Node& node, const HeatOptions& options, NodeHeat& heat, JobControl& control)
{
    const auto missing = [] {
        return fail(Error::Kind::Denied,
                    QObject::tr("HOTKEYS is not available: it needs Redis 8.6 or later, and a user that may run it."));
    };
    Connection connection(node.endpoint, control);
    KC_TRY(connection.open());
    KC_LET(before, connection.attempt({"HOTKEYS", "GET"}));
    if (!before || (!before->front().isNil() && !startOf(runOf(*before)))) // Valkey's command of that name is another
        return missing();
    if (!before->front().isNil())
        return readOthersRun(runOf(*before), heat);

    // The duration ends the run should we vanish.
    const std::string seconds = std::to_string(std::min(1'000'000L, std::lround(options.duration.count()) + 10));
    const int64_t calls = node.state ? node.state->callsPerSecond.value_or(INT64_MAX) : INT64_MAX;
    const std::string ratio = std::to_string(std::clamp<int64_t>(calls / TrackedCallsPerSecond, 1, MostSampleRatio));
    KC_LET(started,
           connection.exchange(Batch({"HOTKEYS", "START", "METRICS", "2", "CPU", "NET", "COUNT", "20", "DURATION",
                                      seconds, "SAMPLE", ratio})
                                   .add({"HOTKEYS", "GET"})));
    const std::optional<int64_t> start = startOf(runOf(started));
    if (!start)
        return missing();
    if (started.front().isError())
        return readOthersRun(runOf(started), heat);

    Status status = control.sleepFor(options.duration).and_then([&] { return finishRun(connection, *start, heat); });
    if (!status) { // a result that is left behind would keep every later run from starting
        const Job cleanUp([&](JobControl& own) {
            Connection again(node.endpoint, own);
            static_cast<void>(again.open().and_then([&] { return finishRun(again, *start, heat); }));
        });
        cleanUp.waitFor(CleanUpTime + 4 * connection.roundTrip());
    }
    return status;
}

} // namespace kc
