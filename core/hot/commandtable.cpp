#include "core/hot/commandtable.h"

#include "core/base/bytes.h"
#include "core/hot/knowncommands.h"

namespace kc {
namespace {

constexpr size_t LongestName = 64;

// Positions come from the server, and must not overflow when added up.
int64_t position(Reply number, int64_t otherwise = 0)
{
    return std::clamp<int64_t>(number.integer().value_or(otherwise), -1'000'000, 1'000'000);
}

bool hasFlag(Reply flags, std::string_view wanted)
{
    for (const Reply flag : flags) {
        if (flag.text() == wanted)
            return true;
    }
    return false;
}

std::optional<KeySpec> readSpec(Reply reply, bool commandWrites)
{
    const Reply search = reply.field("begin_search").field("spec");
    const Reply find = reply.field("find_keys").field("spec");
    if (search.size() == 0 || find.size() == 0 || hasFlag(reply.field("flags"), "not_key"))
        return std::nullopt;
    KeySpec spec;
    spec.keyword = search.field("keyword").text();
    spec.start = position(search.field(spec.keyword.empty() ? "index" : "startfrom"));
    if (const Reply countAt = find.field("keynumidx"); !countAt.isNil())
        spec.countAt = position(countAt);
    spec.firstKey = position(find.field("firstkey"));
    spec.lastKey = position(find.field("lastkey"));
    spec.limit = position(find.field("limit"));
    spec.step = position(find.field("keystep"), 1);
    spec.writes = commandWrites && !hasFlag(reply.field("flags"), "RO");
    return spec;
}

std::vector<KeySpec> readSpecs(Reply command)
{
    const bool writes = hasFlag(command[2], "write");
    std::vector<KeySpec> specs;
    for (const Reply reply : command[8]) {
        if (std::optional<KeySpec> spec = readSpec(reply, writes))
            specs.push_back(std::move(*spec));
    }
    if (command[8].size() > 0 || command[9].size() > 0)
        return specs;

    // Before Redis 7 the table has only a range, which says nothing about keys that move.
    if (const auto known = knownCommands().find(command[0].text()); known != knownCommands().end())
        return known->second;
    const int64_t first = position(command[3]);
    const int64_t last = position(command[4]);
    if (first > 0)
        specs.push_back({.start = first,
                         .lastKey = last < 0 ? last : last - first,
                         .step = position(command[5]),
                         .writes = writes});
    return specs;
}

std::optional<int64_t> findStart(const KeySpec& spec, const MonitorCall& call)
{
    if (spec.keyword.empty())
        return spec.start;
    const int64_t count = std::ssize(call.arguments);
    for (int64_t at = spec.start < 0 ? count + spec.start : spec.start; at > 0 && at < count;
         at += spec.start < 0 ? -1 : 1) {
        if (equalsIgnoringCase(call.arguments[static_cast<size_t>(at)].bytes, spec.keyword))
            return at + 1;
    }
    return std::nullopt;
}

} // namespace

CommandTable CommandTable::fromReply(Reply commands)
{
    CommandTable table;
    for (const Reply command : commands) {
        table.addFromReply(command);
        for (const Reply subcommand : command[9])
            table.addFromReply(subcommand);
    }
    return table;
}

Result<std::optional<CommandTable>> CommandTable::read(Connection& connection)
{
    KC_LET(listed, connection.attempt({"COMMAND"}));
    if (!listed || listed->front().size() == 0)
        return std::nullopt;
    return fromReply(listed->front());
}

CommandTable CommandTable::builtIn()
{
    CommandTable table;
    for (const auto& [name, specs] : knownCommands())
        table.add(name, specs);
    return table;
}

void CommandTable::addFromReply(Reply command)
{
    add(command[0].text(), readSpecs(command), command[9].size() > 0);
}

void CommandTable::add(std::string_view name, std::vector<KeySpec> specs, bool hasSubcommands)
{
    if (m_entries.size() == UINT16_MAX)
        return;
    const auto id = static_cast<uint16_t>(m_entries.size());
    const std::string lower = asciiLower(name);
    m_entries.push_back({id, lower, std::move(specs), lower.starts_with("eval") || lower.starts_with("fcall"),
                         hasSubcommands, QByteArray::fromStdString(lower).toUpper().replace('|', ' ').toStdString(),
                         CallShape(lower)});
    m_ids.emplace(lower, id);
}

const CommandTable::Entry* CommandTable::find(std::string_view name) const
{
    const auto id = m_ids.find(asciiLower(name.substr(0, LongestName)));
    return id == m_ids.end() ? nullptr : &m_entries[id->second];
}

const CommandTable::Entry* CommandTable::find(const MonitorCall& call) const
{
    const Entry* entry = find(call.arguments[0].bytes);
    if (entry && entry->hasSubcommands && call.arguments.size() > 1)
        return find(entry->name + '|' + std::string(call.arguments[1].bytes.substr(0, LongestName)));
    return entry;
}

void CommandTable::forEachKey(const Entry& entry, const MonitorCall& call,
                              const std::function<void(const MonitorCall::Argument&, bool)>& visit)
{
    const int64_t count = std::ssize(call.arguments);
    const auto isArgument = [count](int64_t at) { return at > 0 && at < count; };
    for (const KeySpec& spec : entry.specs) {
        const std::optional<int64_t> start = findStart(spec, call);
        if (!start || !isArgument(*start) || spec.step < 1)
            continue;
        int64_t first = *start;
        int64_t last = spec.lastKey >= 0 ? first + spec.lastKey : count + spec.lastKey;
        if (spec.countAt) {
            if (!isArgument(first + *spec.countAt))
                continue;
            const auto keys = parseNumber<int32_t>(call.arguments[static_cast<size_t>(first + *spec.countAt)].bytes);
            first += spec.firstKey;
            last = first + (int64_t{keys.value_or(0)} - 1) * spec.step;
        } else if (spec.limit > 1) {
            last = first + (count - first) / spec.limit - 1;
        }
        for (int64_t at = first; at <= last && isArgument(at); at += spec.step)
            visit(call.arguments[static_cast<size_t>(at)], spec.writes);
    }
}

} // namespace kc
