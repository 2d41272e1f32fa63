#pragma once

#include "core/transfer/link.h"

namespace kc {

// A WATCH of keys in one slot, which lasts while the job reads and writes through its link. A node has one at a time.
class Watch {
public:
    // More than this takes some servers quadratic time.
    static constexpr size_t MostKeys = 200;

    static Result<Watch> start(Link& link, std::span<const std::string> keys);

    // Runs the commands, unless a key has been written, has expired or has been evicted since the start. Either way
    // the watch is over.
    Result<std::optional<std::vector<int64_t>>> commit(const Batch& commands);
    Result<bool> held();
    // Likewise. Some servers queue nothing while they are out of memory; there it is checked just before instead.
    Result<bool> unlink(std::span<const std::string> keys);

private:
    Watch(Link& link, Connection& connection, std::string key);

    Link* m_link;
    Connection* m_connection;
    std::string m_key;
};

// Calls `handle` with runs of keys that one Watch can cover.
Status forEachWatchable(Link& link, std::vector<std::string> keys,
                        const std::function<Status(std::span<const std::string>)>& handle);

} // namespace kc
