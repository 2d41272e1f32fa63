#include "core/hot/knowncommands.h"

#include "core/base/bytes.h"

namespace kc {
namespace {

KeySpec read(int64_t start, int64_t lastKey = 0)
{
    return {.start = start, .lastKey = lastKey};
}

KeySpec counted(int64_t start)
{
    return {.start = start, .countAt = 0, .firstKey = 1};
}

KeySpec written(KeySpec spec)
{
    spec.writes = true;
    return spec;
}

} // namespace

const std::map<std::string_view, std::vector<KeySpec>>& knownCommands()
{
    static const auto commands = [] {
        std::map<std::string_view, std::vector<KeySpec>> table;
        const auto define = [&](std::string_view names, const std::vector<KeySpec>& specs) {
            while (!names.empty())
                table[takeUntil(names, ' ')] = specs;
        };
        define("get getrange getbit strlen bitcount bitpos type ttl pttl dump hget hmget hgetall hkeys hvals hlen "
               "hexists hstrlen hscan hrandfield lrange lindex llen lpos smembers sismember smismember scard sscan "
               "srandmember zrange zrangebyscore zrangebylex zrevrange zrevrangebyscore zrevrangebylex zrank zrevrank "
               "zscore zmscore zcard zcount zlexcount zscan zrandmember xrange xrevrange xlen xpending geopos geodist "
               "geohash geosearch",
               {read(1)});
        define(
            "set setex psetex setnx getset getdel getex append setrange setbit bitfield incr incrby incrbyfloat decr "
            "decrby expire pexpire expireat pexpireat persist restore hset hsetnx hmset hdel hincrby hincrbyfloat "
            "lpush rpush lpushx rpushx lpop rpop lset lrem ltrim linsert sadd srem spop zadd zincrby zrem zpopmin "
            "zpopmax zremrangebyscore zremrangebyrank zremrangebylex xadd xdel xtrim xack xclaim xautoclaim pfadd "
            "geoadd",
            {written(read(1))});
        define("sort_ro substr bitfield_ro expiretime pexpiretime httl hpttl hexpiretime hpexpiretime georadius_ro "
               "georadiusbymember_ro json.get json.type json.strlen json.arrlen json.objkeys json.objlen bf.exists "
               "bf.mexists",
               {read(1)});
        define("hexpire hpexpire hexpireat hpexpireat hpersist hgetex hgetdel hsetex move xsetid json.set json.del "
               "json.merge json.numincrby json.arrappend json.arrpop bf.add bf.madd",
               {written(read(1))});
        define("sort georadius georadiusbymember", {read(1)});
        define("object xinfo", {read(2)});
        define("xgroup", {written(read(2))});
        define("copy", {read(1), written(read(2))});
        define("zrangestore geosearchstore", {written(read(1)), read(2)});
        define("bitop", {written(read(2)), read(3, -1)});
        define("ping echo select auth hello quit reset multi exec discard unwatch info client cluster command config "
               "script function scan keys dbsize randomkey time wait flushdb flushall swapdb publish spublish pubsub "
               "subscribe psubscribe unsubscribe punsubscribe readonly readwrite asking role slowlog latency",
               {});
        define("mget exists touch watch sinter sunion sdiff pfcount", {read(1, -1)});
        define("del unlink", {written(read(1, -1))});
        define("mset msetnx", {{.lastKey = -1, .step = 2, .writes = true}});
        define("blpop brpop bzpopmin bzpopmax", {written(read(1, -2))});
        define("rename renamenx rpoplpush brpoplpush lmove blmove smove", {written(read(1, 1))});
        define("sinterstore sunionstore sdiffstore pfmerge", {written(read(1)), read(2, -1)});
        define("zunionstore zinterstore zdiffstore", {written(read(1)), counted(2)});
        define("zunion zinter zdiff sintercard zintercard", {counted(1)});
        define("lmpop zmpop", {written(counted(1))});
        define("blmpop bzmpop", {written(counted(2))});
        define("eval evalsha eval_ro evalsha_ro fcall fcall_ro", {counted(2)});
        define("xread", {{.keyword = "STREAMS", .lastKey = -1, .limit = 2}});
        define("xreadgroup", {{.start = 4, .keyword = "STREAMS", .lastKey = -1, .limit = 2, .writes = true}});
        define("memory", {{.keyword = "USAGE"}});
        return table;
    }();
    return commands;
}

} // namespace kc
