#include "core/redis/serverstate.h"

#include "core/base/text.h"

namespace kc {
namespace {

QString label(const Info& info, std::string_view name)
{
    return abbreviated(info.text(name), 40);
}

std::optional<int64_t> positive(std::optional<int64_t> value)
{
    return value > 0 ? value : std::nullopt;
}

Status askEachDatabase(Connection& connection, ServerState& state)
{
    const int original = connection.database();
    KC_LET(maySelect, connection.attempt({"SELECT", std::to_string(original)}));
    state.hidesDatabases = !maySelect;
    for (int database = 0; database <= MaxDatabase; ++database) {
        if (Status selected = connection.select(database); !selected) {
            if (selected.error().kind == Error::Kind::Denied)
                break;
            return selected;
        }
        KC_LET(size, connection.attempt({"DBSIZE"}));
        const int64_t keys = size ? size->front().integer().value_or(-1) : -1;
        state.countsKeys = state.countsKeys && keys >= 0;
        if (keys != 0)
            state.databases[database].keys = std::max<int64_t>(keys, 0);
    }
    return connection.select(original);
}

} // namespace

ServerState ServerState::from(const Info& info)
{
    ServerState state;
    state.isValkey = !info.text("valkey_version").empty();
    if (state.isValkey)
        state.product = "Valkey " + label(info, "valkey_version");
    else if (!info.text("redis_version").empty())
        state.product = "Redis " + label(info, "redis_version");
    state.role = label(info, "role");
    state.evictionPolicy = label(info, "maxmemory_policy");
    state.runId = info.text("run_id");
    state.isClusterNode = info.number("cluster_enabled") == 1;
    state.isSentinel = !info.text("sentinel_masters").empty();
    state.isLoading = info.number("loading") == 1;
    state.uptimeSeconds = info.number("uptime_in_seconds");
    state.clients = info.number("connected_clients");
    state.evictedKeys = info.number("evicted_keys");
    state.callsPerSecond = info.number("instantaneous_ops_per_sec");

    state.replicationId = info.text("master_replid");
    state.replicationOffset = info.number("master_repl_offset").value_or(0);
    state.primaryPort = parseNumber<uint16_t>(info.text("master_port")).value_or(0);
    state.isLinkUp = info.text("master_link_status") == "up";
    for (const auto& [number, replica] : info.withPrefix("slave")) {
        if (const auto port = parseNumber<uint16_t>(Info::part(replica, "port")); port > 0 && parseNumber(number))
            state.replicas.push_back({abbreviated(Info::part(replica, "ip"), 255), *port});
    }

    const auto bytes = [&](std::string_view name) { return info.number(name).value_or(0); };
    state.usedMemory = info.number("used_memory");
    state.residentMemory = positive(info.number("used_memory_rss"));
    state.memoryLimit = positive(info.number("maxmemory"));
    state.machineMemory = positive(info.number("total_system_memory"));
    state.startupMemory = bytes("used_memory_startup");
    state.clientMemory = bytes("mem_clients_normal");
    state.replicationMemory = bytes("mem_replication_backlog") + bytes("mem_clients_slaves") + bytes("mem_aof_buffer");
    state.scriptMemory = bytes("used_memory_scripts");

    for (const auto& [name, value] : info.withPrefix("db")) {
        if (const auto database = parseNumber<int>(name))
            state.databases[*database] = {parseNumber(Info::part(value, "keys")).value_or(0),
                                          parseNumber(Info::part(value, "expires"))};
    }
    return state;
}

Result<ServerState> ServerState::read(Connection& connection)
{
    KC_LET(info, Info::read(connection));
    ServerState state = from(info);
    if (info.isEmpty())
        KC_TRY(askEachDatabase(connection, state));
    return state;
}

int64_t ServerState::keyCount() const
{
    int64_t total = 0;
    for (const auto& [number, size] : databases)
        total += size.keys;
    return total;
}

std::optional<int64_t> ServerState::freeMemory() const
{
    const std::optional<int64_t> ceiling = memoryLimit ? memoryLimit : machineMemory;
    if (!ceiling || !usedMemory)
        return std::nullopt;
    return std::max<int64_t>(0, *ceiling - *usedMemory);
}

} // namespace kc
