#include "core/hot/callshape.h"

#include "core/base/bytes.h"

#include <span>

namespace kc {
namespace {

constexpr size_t MostPackedBytes = 4096;

using Arguments = std::span<const MonitorCall::Argument>;

Arguments::iterator findWord(Arguments arguments, std::string_view word)
{
    return std::ranges::find_if(arguments,
                                [word](const auto& argument) { return equalsIgnoringCase(argument.bytes, word); });
}

bool spansEverything(std::string_view from, std::string_view to)
{
    const auto isLowest = [](std::string_view bound) { return bound == "-" || equalsIgnoringCase(bound, "-inf"); };
    const auto isHighest = [](std::string_view bound) {
        return bound == "+" || equalsIgnoringCase(bound, "+inf") || equalsIgnoringCase(bound, "inf");
    };
    return (from == "0" && to == "-1") || (isLowest(from) && isHighest(to)) || (isHighest(from) && isLowest(to));
}

} // namespace

CallShape::CallShape(std::string_view lowerName)
{
    const auto isAmong = [lowerName](std::initializer_list<std::string_view> names) {
        return std::ranges::contains(names, lowerName);
    };
    if (isAmong({"hget",         "hmget", "hset",   "hmset", "hsetnx",    "hdel",       "hexists", "hincrby",
                 "hincrbyfloat", "hlen",  "sadd",   "srem",  "sismember", "smismember", "scard",   "zadd",
                 "zincrby",      "zrem",  "zscore", "zrank", "zrevrank",  "zcard",      "lpush",   "rpush",
                 "llen",         "xlen",  "type",   "ttl",   "pttl"}))
        m_reach = Reach::Few;
    if (isAmong({"hgetall", "hkeys", "hvals", "smembers", "sunion", "sort", "sort_ro", "dump", "get", "mget"}))
        m_reach = Reach::Whole;
    if (isAmong({"lrange", "zrange", "zrevrange", "zrangebyscore", "zrevrangebyscore", "zrangebylex", "zrevrangebylex",
                 "xrange", "xrevrange", "getrange"}))
        m_reach = Reach::Range;
    if (isAmong({"hget", "hexists", "hstrlen", "hsetnx", "hincrby", "hincrbyfloat"}))
        m_fields = Fields::First;
    if (isAmong({"hmget", "hdel", "hset", "hmset"}))
        m_fields = Fields::Rest;
    if (isAmong({"hgetex", "hgetdel", "hsetex"}))
        m_fields = Fields::AfterKeyword;
    m_hasValues = isAmong({"hset", "hmset", "hsetex"});
}

bool CallShape::readsWhole(const MonitorCall& call) const
{
    if (m_reach != Reach::Range)
        return m_reach == Reach::Whole;
    if (call.arguments.size() < 4 || !spansEverything(call.arguments[2].bytes, call.arguments[3].bytes))
        return false;
    const Arguments options = Arguments(call.arguments).subspan(4);
    return findWord(options, "LIMIT") == options.end() && findWord(options, "COUNT") == options.end();
}

bool CallShape::packFields(const MonitorCall& call, bool writes, std::string& packed) const
{
    if (m_fields == Fields::None || call.arguments.size() < 3)
        return false;
    Arguments fields = Arguments(call.arguments).subspan(2, m_fields == Fields::First ? 1 : std::dynamic_extent);
    if (m_fields == Fields::AfterKeyword) // FIELDS, and how many
        fields = fields.subspan(
            std::min(fields.size(), static_cast<size_t>(findWord(fields, "FIELDS") - fields.begin()) + 2));
    packed.assign(1, writes ? 'w' : 'r');
    for (size_t at = 0; at < fields.size(); at += m_hasValues ? 2 : 1) {
        const auto& [name, isWhole] = fields[at];
        if (!isWhole || packed.size() + name.size() > MostPackedBytes)
            return false;
        appendNumber(packed, std::ssize(name));
        packed += ':';
        packed += name;
    }
    return !fields.empty();
}

FieldUse unpackFields(std::string_view packed)
{
    FieldUse use{.isWrite = packed.starts_with('w')};
    for (packed.remove_prefix(1); !packed.empty();) {
        const size_t length = parseNumber<size_t>(takeUntil(packed, ':')).value_or(0);
        use.fields.emplace_back(packed.substr(0, length));
        packed.remove_prefix(length);
    }
    std::ranges::sort(use.fields);
    use.fields.erase(std::ranges::unique(use.fields).begin(), use.fields.end());
    return use;
}

} // namespace kc
