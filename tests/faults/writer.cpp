#include "tests/faults/writer.h"

#include "core/base/text.h"

namespace kc::test {
namespace {

constexpr int64_t HourMs = 3'600'000;
constexpr int64_t ExpiryMarginMs = 150;
constexpr double CacheShare = 0.8; // of the deadline
constexpr double WaitShare = 1.5;  // likewise: how long Keycleave waits after moving the marker

Words expiryCommand(const std::string& key, int64_t timeMs)
{
    return timeMs == NoExpiry ? Words{"persist", key} : Words{"pexpireat", key, std::to_string(timeMs)};
}

} // namespace

MarkerState readMarker(Client& client, const SplitPlan& plan)
{
    const Replies state = client.call({"hget", markerKey(plan), "state"});
    if (state.front().isNil())
        return MarkerState::None;
    const qsizetype index =
        QStringList{"none", "dual", "split", "parts", "done"}.indexOf(fromUtf8(state.front().text()));
    if (index < 0)
        throw Violation("the marker says " + printable(state.front().text()));
    return static_cast<MarkerState>(index);
}

void settleExpiries(World& world)
{
    for (auto& [source, key] : world.model) {
        if (key.expiryMs == NoExpiry || key.expiryMs > unixMs() + ExpiryMarginMs)
            continue;
        // Parts may follow their source by up to 10 ms.
        std::this_thread::sleep_for((key.expiryMs + 15 - unixMs()) * 1ms);
        key = {};
    }
}

Writer::Writer(World& world, uint64_t seed)
    : m_world(world)
    , m_dice(seed)
    , m_client(world.stage)
{
}

void Writer::fill()
{
    const std::scoped_lock lock(m_world.mutex);
    // The rest of a family is made during the job.
    for (const std::string& source : std::span(m_world.sources).first((m_world.sources.size() + 1) / 2)) {
        KeyModel& key = m_world.model[source];
        key.expiryMs = unixMs() + HourMs;
        std::vector<Words> commands;
        for (const Change& change : m_world.shape.firstContent(source, m_dice)) {
            commands.insert(commands.end(), change.onSource.begin(), change.onSource.end());
            key.apply(change.element, change.effect);
        }
        commands.push_back(expiryCommand(source, key.expiryMs));
        m_client.write(commands);
    }
}

bool Writer::act(const std::function<void()>& operation, Seconds stall)
{
    std::unique_lock lock(m_world.mutex);
    try {
        if (m_world.areWritersStopped)
            return false;
        if (stall > 0s || since(m_askedAt) > CacheShare * m_world.deadline) {
            const TimePoint askedAt = now();
            m_marker = readMarker(m_client, m_world.plan());
            m_askedAt = askedAt;
        }
        if (stall > 0s) {
            lock.unlock();
            std::this_thread::sleep_for(stall);
            lock.lock();
        }
        settleExpiries(m_world);
        if (m_world.areWritersStopped || since(m_askedAt) > m_world.deadline)
            return false;
        const TimePoint start = now();
        const QScopeGuard timing([&] {
            const bool mayHaveExpired = std::ranges::any_of(m_world.model, [&](const auto& key) {
                return key.second.expiryMs != NoExpiry && key.second.expiryMs <= unixMs()
                    && since(start) > ExpiryMarginMs * 1ms;
            });
            m_world.wasTooSlow =
                m_world.wasTooSlow || mayHaveExpired || since(m_askedAt) > WaitShare * m_world.deadline;
        });
        operation();
        return true;
    } catch (const Refused&) {
        return false;
    }
}

void Writer::actAtRandom()
{
    const std::string source = m_dice.pick(m_world.sources);
    const Change change = m_world.shape.anyChange(source, m_dice);
    const int64_t roll = m_dice.below(1000);
    act([&] {
        const int64_t expiryMs = m_world.model[source].expiryMs;
        const bool expiresSoon = expiryMs != NoExpiry && expiryMs < unixMs() + HourMs / 2;
        if (roll < 15 && !expiresSoon)
            setExpiry(source, roll < 3 ? NoExpiry : unixMs() + HourMs + m_dice.below(HourMs));
        else if (roll < 20 && source != m_world.sources.front())
            removeKey(source);
        else if (roll < 70)
            checkRead(source, change.element);
        else
            perform(change, source, m_marker, roll < 80);
    });
}

void Writer::actOnHotElement()
{
    const std::string& source = m_world.sources.front();
    act([&] { perform(m_world.shape.hotChange(source, m_dice), source, m_marker); });
}

bool Writer::actAfterStalling()
{
    const std::string& source = m_world.sources.front();
    act([&] { perform(m_world.shape.anyChange(source, m_dice), source, m_marker); },
        m_dice.within(0.6 * m_world.deadline, 1.3 * m_world.deadline));
    const MarkerState before = m_marker;
    m_askedAt = {};
    return act([] {}) && m_marker != before;
}

bool Writer::expireAt(int64_t timeMs)
{
    m_askedAt = {};
    return act([&] { setExpiry(m_world.sources.front(), timeMs); });
}

void Writer::addIgnoringMarker()
{
    const std::scoped_lock lock(m_world.mutex);
    settleExpiries(m_world);
    const std::string& source = m_world.sources.front();
    perform(m_world.shape.addition(source, "old" + std::to_string(m_dice.seed())), source, MarkerState::None);
}

void Writer::addStray()
{
    const std::scoped_lock lock(m_world.mutex);
    settleExpiries(m_world);
    const std::string& source = m_world.sources.front();
    m_world.stray = "stray" + std::to_string(m_dice.seed());
    m_client.write(commandsFor(m_world.shape.addition(source, m_world.stray), source, MarkerState::None));
}

std::vector<Words> Writer::commandsFor(const Change& change, const std::string& source, MarkerState marker)
{
    std::vector<Words> commands = marker == MarkerState::None ? std::vector<Words>() : change.onParts(m_client);
    if (marker != MarkerState::Done)
        commands.insert(commands.end(), change.onSource.begin(), change.onSource.end());
    // A key that this makes has no TTL yet.
    std::set<std::string> keys;
    for (const Words& command : commands)
        keys.insert(command[1]);
    for (const std::string& key : keys) {
        if (const int64_t expiryMs = m_world.model[source].expiryMs; expiryMs != NoExpiry)
            commands.push_back(expiryCommand(key, expiryMs));
    }
    return commands;
}

void Writer::perform(const Change& change, const std::string& source, MarkerState marker, bool mayLoseReply)
{
    KeyModel& key = m_world.model[source];
    const bool losesReply = mayLoseReply && key.isCertain(change.element);
    if (!losesReply || m_dice.chance(50))
        m_client.write(commandsFor(change, source, marker));
    if (losesReply)
        return key.mayApply(change.element, change.effect);
    key.apply(change.element, change.effect);
    ++m_world.acknowledged;
}

void Writer::checkRead(const std::string& source, const std::string& element)
{
    // With a stray in it, the source of a list or string is not the model's.
    if (element == Whole && !m_world.stray.empty())
        return;
    Value found = m_world.shape.read(m_client, source, element, m_marker >= MarkerState::Split);
    if (!found && m_marker == MarkerState::Split)
        found = m_world.shape.read(m_client, source, element, false);
    m_world.model[source].observe(element, found,
                                  QString("a read of %1 at %2").arg(printable(source), fromUtf8(markerName(m_marker))));
}

std::vector<std::string> Writer::keysInUse(const std::string& source)
{
    std::vector<std::string> keys;
    if (m_marker != MarkerState::None)
        keys = m_world.shape.partKeys(m_client, source);
    if (m_marker != MarkerState::Done)
        keys.push_back(source);
    return keys;
}

void Writer::setExpiry(const std::string& source, int64_t timeMs)
{
    std::vector<Words> commands;
    for (const std::string& key : keysInUse(source))
        commands.push_back(expiryCommand(key, timeMs));
    m_client.write(commands);
    m_world.model[source].expiryMs = timeMs;
}

void Writer::removeKey(const std::string& source)
{
    std::vector<Words> commands;
    for (const std::string& key : keysInUse(source))
        commands.push_back({"unlink", key});
    m_client.write(commands);
    m_world.model[source] = {};
}

} // namespace kc::test
