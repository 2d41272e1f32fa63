#include "tests/faults/client.h"

#include "core/keys/keyfacts.h"
#include "tests/faults/basics.h"

namespace kc::test {

std::string wholeScore(std::string_view text)
{
    return std::to_string(std::llround(parseNumber<double>(text).value_or(-1)));
}

Replies Client::exchange(std::string_view key, const std::vector<Words>& commands)
{
    // A failover may have closed them. Starting afresh keeps the outcome of these commands certain.
    if (std::exchange(m_failoversSeen, m_stage.failovers()) != m_stage.failovers())
        m_connections.clear();
    const uint16_t port = m_stage.portOf(key);
    const Endpoint endpoint{.host = "127.0.0.1", .port = port, .readOnly = false};
    Connection& connection = m_connections.try_emplace(port, endpoint, m_control).first->second;
    if (!connection.isOpen())
        must(connection.open());
    Batch batch;
    for (const Words& command : commands)
        batch.add(std::vector<std::string_view>(command.begin(), command.end()));
    Replies replies = must(connection.exchange(batch));
    for (const Reply reply : replies) {
        if (reply.errorCode() == "WRONGTYPE")
            throw Violation(fromUtf8(key) + " has the wrong type");
        if (reply.isError())
            throw Refused(std::string(reply.text()));
    }
    return replies;
}

Replies Client::call(const Words& command)
{
    return exchange(command[1], {command});
}

void Client::transact(const std::vector<Words>& commands)
{
    std::vector<Words> all{{"multi"}};
    all.insert(all.end(), commands.begin(), commands.end());
    all.push_back({"exec"});
    const Replies replies = exchange(commands[0][1], all);
    for (const Reply reply : replies[all.size() - 1]) {
        if (reply.isError())
            throw Violation("a writer's command failed: " + fromUtf8(reply.text()));
    }
}

void Client::write(const std::vector<Words>& commands)
{
    const auto isInFirstSlot = [&](const Words& command) { return slotOf(command[1]) == slotOf(commands[0][1]); };
    if (commands.empty())
        return;
    if (m_stage.topology() == Topology::Pair || std::ranges::all_of(commands, isInFirstSlot))
        return transact(commands);
    if (m_stage.isTroubled())
        throw Refused("it might be done by half");
    for (const Words& command : commands)
        transact({command});
}

Content Client::contentOf(const std::string& key)
{
    const std::string type(call({"type", key}).front().text());
    Content content;
    if (type == "string") {
        content[Whole] = call({"get", key}).front().text();
    } else if (type == "list") {
        const Replies items = call({"lrange", key, "0", "-1"});
        for (const Reply item : items.front())
            content[Whole].append(item.text()).append("\n");
    } else if (type == "set") {
        const Replies members = call({"smembers", key});
        for (const Reply member : members.front())
            content[std::string(member.text())];
    } else if (type != "none") {
        const Replies pairs =
            call(type == "hash" ? Words{"hgetall", key} : Words{"zrange", key, "0", "-1", "withscores"});
        for (ReplyIterator next = pairs.front().begin(); next != pairs.front().end();) {
            std::string& value = content[std::string(next.take().text())];
            value = type == "hash" ? std::string(next.take().text()) : wholeScore(next.take().text());
        }
    }
    return content;
}

std::optional<int64_t> Client::expiryOf(const std::string& key)
{
    // Redis 6.2 has no PEXPIRETIME.
    const Replies replies = exchange(key, {{"multi"}, {"time"}, {"pttl", key}, {"exec"}});
    const Reply time = replies[3][0];
    const int64_t left = replies[3][1].integer().value_or(NotKnown);
    if (left < 0)
        return left == NoExpiry ? std::optional(NoExpiry) : std::nullopt;
    return parseNumber(time[0].text()).value_or(0) * 1000 + parseNumber(time[1].text()).value_or(0) / 1000 + left;
}

} // namespace kc::test
