#include "core/hot/callcounter.h"

#include "core/redis/features.h"

namespace kc {
namespace {

constexpr size_t MostKeys = 50'000;
constexpr size_t MostNameBytes = 8 * MiB;

double weightOf(int64_t seen, std::optional<int64_t> served, double watchedShare)
{
    if (!served || *served < seen)
        return 1 / watchedShare;
    // A flood between two bursts must not be laid at the door of the one key that a burst happened to see.
    const auto samples = static_cast<double>(seen);
    return std::min(static_cast<double>(*served) / samples, std::max(3.0, samples) / watchedShare);
}

} // namespace

CallCounter::CallCounter(const CommandTable& commands)
    : m_commands(commands)
    , m_seen(commands.size())
{
}

void CallCounter::count(const MonitorCall& call)
{
    if (!call.fromScript)
        endBurst();
    const CommandTable::Entry* command = m_commands.find(call);
    if (!command)
        return;
    const bool isOurs = Batch::isOwnSpelling(call.arguments[0].bytes);
    // A scan's commands are in the server's counts as well, so they belong in the sample that is scaled to them. The
    // watch takes its own guard out of both.
    if (isOurs && command->name == "xread")
        return;
    ++m_seen[command->id].lines;
    if (isOurs || (m_ignoredPort != 0 && call.clientPort == m_ignoredPort))
        return;
    if (!call.fromScript) {
        ++m_seen[command->id].clientCalls;
        m_script = command->isScript ? command : nullptr;
    }

    const uint16_t countedAs = m_script ? m_script->id : command->id;
    CommandTable::forEachKey(*command, call, [&](const MonitorCall::Argument& key, bool writes) {
        m_overlongKeys += key.isWhole ? 0 : 1;
        if (key.isWhole && m_callKeys.size() < MostKeys && m_callNameBytes < MostNameBytes) {
            m_callKeys.push_back({{call.database, std::string(key.bytes)}, countedAs, writes});
            m_callNameBytes += key.bytes.size();
        }
    });
    if (!m_script)
        finishCall();
}

void CallCounter::endBurst()
{
    m_script = nullptr;
    finishCall();
}

void CallCounter::finishCall()
{
    std::ranges::sort(m_callKeys, [](const Counted& a, const Counted& b) {
        return std::tie(a.key, b.writes) < std::tie(b.key, a.writes); // a write first, so that it is the one kept
    });
    const auto repeats = std::ranges::unique(m_callKeys, {}, &Counted::key);
    m_callKeys.erase(repeats.begin(), repeats.end());
    for (Counted& counted : m_callKeys) {
        const size_t length = counted.key.name.size();
        if (m_counts[std::move(counted)]++ == 0)
            m_nameBytes += length;
    }
    m_callKeys.clear();
    m_callNameBytes = 0;
    if (m_counts.size() > MostKeys || m_nameBytes > MostNameBytes)
        forgetRareKeys();
}

void CallCounter::forgetRareKeys()
{
    for (int64_t least = 2; m_counts.size() > MostKeys / 2 || m_nameBytes > MostNameBytes / 2; least *= 2) {
        absl::erase_if(m_counts, [&](const auto& entry) {
            m_nameBytes -= entry.second < least ? entry.first.key.name.size() : 0;
            return entry.second < least;
        });
    }
}

HotTick CallCounter::finishTick(const CommandCounts& served, double watchedShare)
{
    endBurst();
    HotTick tick;
    std::vector<double> weights(m_seen.size());
    for (size_t id = 0; id < m_seen.size(); ++id) {
        const Seen seen = std::exchange(m_seen[id], {});
        if (seen.lines == 0)
            continue;
        const auto count = served.find(m_commands.entry(id).name);
        weights[id] =
            weightOf(seen.lines, count == served.end() ? std::nullopt : std::optional(count->second), watchedShare);
        tick.allCalls += weights[id] * static_cast<double>(seen.clientCalls);
    }

    absl::flat_hash_map<KeyRef, size_t> places;
    for (const auto& [counted, samples] : m_counts) {
        const auto [place, isNew] = places.try_emplace(counted.key, tick.keys.size());
        if (isNew)
            tick.keys.push_back({counted.key});
        KeyHeat& heat = tick.keys[place->second];
        (counted.writes ? heat.writes : heat.reads) += weights[counted.command] * static_cast<double>(samples);
    }
    m_counts.clear();
    m_nameBytes = 0;
    return tick;
}

} // namespace kc
