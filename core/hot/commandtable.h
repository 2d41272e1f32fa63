#pragma once

#include "core/hot/callshape.h"
#include "core/redis/connection.h"

#include <absl/container/flat_hash_map.h>

#include <optional>

namespace kc {

// Where some of a command's keys stand among its arguments, in the terms of the server's key specifications.
struct KeySpec {
    int64_t start = 1;              // the first key, or where the search for the keyword begins
    std::string keyword;            // if set, the keys follow it
    std::optional<int64_t> countAt; // if set, the argument this far on says how many keys there are...
    int64_t firstKey = 0;           // ...and they begin this far on
    int64_t lastKey = 0;            // otherwise, this far on, or counted from the end if negative
    int64_t limit = 0;              // with lastKey -1: only 1/limit of the remaining arguments are keys
    int64_t step = 1;
    bool writes = false;
};

// Says which arguments of a call are keys, and whether it reads or writes them.
class CommandTable {
public:
    struct Entry {
        uint16_t id = 0;
        std::string name; // as in INFO commandstats: "get", "object|freq"
        std::vector<KeySpec> specs;
        bool isScript = false;
        bool hasSubcommands = false;
        std::string title; // "GET", "OBJECT FREQ"
        CallShape shape;
    };

    static CommandTable fromReply(Reply commands);

    // The server's own table, or none if it does not offer COMMAND.
    static Result<std::optional<CommandTable>> read(Connection& connection);

    // The common commands, for a server that does not offer COMMAND.
    static CommandTable builtIn();

    size_t size() const { return m_entries.size(); }
    const Entry& entry(size_t id) const { return m_entries[id]; }
    const Entry* find(const MonitorCall& call) const;

    static void forEachKey(const Entry& entry, const MonitorCall& call,
                           const std::function<void(const MonitorCall::Argument&, bool writes)>& visit);

private:
    void addFromReply(Reply command);
    void add(std::string_view name, std::vector<KeySpec> specs, bool hasSubcommands = false);
    const Entry* find(std::string_view name) const;

    std::vector<Entry> m_entries;
    absl::flat_hash_map<std::string, uint16_t> m_ids;
};

} // namespace kc
