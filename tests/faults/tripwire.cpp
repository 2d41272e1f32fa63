#include "tests/faults/tripwire.h"

#include "core/base/bytes.h"
#include "core/redis/readonly.h"

namespace kc::test {
namespace {

bool writes(const Words& command)
{
    const std::string name = fromUtf8(command[0]).toUpper().toStdString();
    for (const char* plumbing : {"MULTI", "EXEC", "DISCARD", "WATCH", "UNWATCH", "WAIT"}) {
        if (name == plumbing)
            return false;
    }
    std::vector<std::string_view> words(command.begin(), command.end());
    words[0] = name;
    return !onlyReads(words);
}

} // namespace

void Nudge::ask()
{
    std::unique_lock lock(m_mutex);
    const int64_t ticket = ++m_asked;
    m_changed.notify_all();
    m_changed.wait_for(lock, 20ms, [&] { return m_served >= ticket; });
}

void Nudge::rest(Seconds most)
{
    std::unique_lock lock(m_mutex);
    m_served = m_taken;
    m_changed.notify_all();
    m_changed.wait_for(lock, most, [this] { return m_asked > m_served; });
    m_taken = m_asked;
}

Tripwire::Tripwire(Sabotage sabotage)
    : m_sabotage(std::move(sabotage))
{
}

void Tripwire::arm(On kind, int64_t count)
{
    const std::scoped_lock lock(m_mutex);
    m_kind = kind;
    m_countdown = count;
}

bool Tripwire::isTripped() const
{
    const std::scoped_lock lock(m_mutex);
    return m_trippedLink.has_value();
}

void Tripwire::release(Verdict verdict)
{
    const std::scoped_lock lock(m_mutex);
    if (const std::optional<int> link = std::exchange(m_trippedLink, {}))
        m_held[*link] = verdict;
}

Tap::Verdict Tripwire::onCommand(int link, Words& command)
{
    const Verdict verdict = judge(link, command);
    if (verdict == Verdict::Hold)
        return verdict;
    if (equalsIgnoringCase(command[0], "exec"))
        m_nudge.ask();
    if (m_sabotage)
        m_sabotage(command);
    return verdict;
}

Tap::Verdict Tripwire::judge(int link, const Words& command)
{
    const std::scoped_lock lock(m_mutex);
    if (const auto held = m_held.find(link); held != m_held.end())
        return held->second == Verdict::Hold ? Verdict::Hold : m_held.extract(held).mapped();

    const bool isWrite = writes(command);
    bool isCommit = isWrite;
    if (equalsIgnoringCase(command[0], "multi")) {
        m_transactionWrites[link] = false;
    } else if (const auto open = m_transactionWrites.find(link); open != m_transactionWrites.end()) {
        open->second = open->second || isWrite;
        isCommit = equalsIgnoringCase(command[0], "exec") && m_transactionWrites.extract(open).mapped();
    }
    const bool counts = m_kind == On::AnyCommand || (m_kind == On::Write ? isWrite : isCommit);
    if (!counts || m_countdown == 0 || --m_countdown > 0)
        return Verdict::Pass;
    m_trippedLink = link;
    return m_held[link] = Verdict::Hold;
}

void Tripwire::onReplies(std::string_view bytes)
{
    if (bytes.contains("OOM command not allowed"))
        ++m_outOfMemoryReplies;
}

} // namespace kc::test
