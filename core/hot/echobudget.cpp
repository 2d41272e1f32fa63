#include "core/hot/echobudget.h"

#include "core/base/units.h"

#include <QObject>

#include <cmath>

namespace kc {
namespace {

constexpr double EchoFactor = 4;    // a binary byte is echoed as \xHH
constexpr double LineOverhead = 50; // a time and an address
constexpr Seconds PeakHalfLife = 3s;

// Every client has a read buffer of about this size, whatever it sends.
constexpr double OrdinaryInputBuffer = 64 * KiB;

std::optional<double> roomOn(const ServerState& server)
{
    const std::optional<int64_t> free = server.freeMemory();
    if (!free)
        return std::nullopt;
    // A cache that already evicts never has room. There a burst may take what a few more clients would.
    const bool isFullCache = server.memoryLimit && server.evictionPolicy != "noeviction" && server.evictedKeys > 0;
    const int64_t allowance = isFullCache ? std::min(server.memoryLimit.value_or(0) / 100, 4 * MiB) : 0;
    return static_cast<double>(std::max(*free / 2, allowance));
}

} // namespace

void EchoBudget::observe(const Info& info, TimePoint time)
{
    const auto number = [&](std::string_view name) { return info.real(name).value_or(0); };
    const Counters counters{time, number("total_net_input_bytes"), number("total_commands_processed")};
    double input = number("instantaneous_input_kbps") * KiB;
    double commands = number("instantaneous_ops_per_sec");
    double largestInput = number("client_recent_max_input_buffer") - OrdinaryInputBuffer;
    if (m_last) {
        const Seconds span = std::max<Seconds>(time - m_last->time, 1ms);
        input = std::max(input, (counters.inputBytes - m_last->inputBytes) / span.count());
        commands = std::max(commands, (counters.commands - m_last->commands) / span.count());
        // Uploads come in waves, so a peak is remembered for a while.
        const double fading = std::exp2(-span / PeakHalfLife);
        m_echoPerSecond *= fading;
        m_largestEcho *= fading;
    }
    largestInput = std::max(largestInput, input / std::max(commands, 1.0));
    m_echoPerSecond = std::max(m_echoPerSecond, EchoFactor * input + LineOverhead * commands);
    m_largestEcho = std::max(m_largestEcho, EchoFactor * largestInput);
    m_room = roomOn(ServerState::from(info));
    m_last = counters;
}

Seconds EchoBudget::longestBurst() const
{
    if (!m_room)
        return Seconds::max();
    return Seconds(std::max(0.0, *m_room - m_largestEcho) / std::max(m_echoPerSecond, 1.0));
}

QString EchoBudget::explain() const
{
    return QObject::tr(
               "Not sampling: MONITOR would echo up to %1 a second, and the server can spare only %2 of memory.")
        .arg(formatBytes(std::llround(std::max(m_echoPerSecond, m_largestEcho))),
             formatBytes(std::llround(m_room.value_or(0))));
}

} // namespace kc
