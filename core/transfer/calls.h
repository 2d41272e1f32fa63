#pragma once

#include "core/redis/pipeline.h"

namespace kc {

// A write can still be in flight when whoever sent it has failed and gone.
using SharedCost = std::shared_ptr<UnitCost>;

// Commands for any keys of a deployment, gathered by slot. A server that is no cluster has one slot.
class Calls {
public:
    struct Group {
        Batch batch;
        std::vector<size_t> positions; // of its commands among all
        std::vector<std::string_view> names;
        int64_t growth = 0; // of the server's memory, in bytes
    };

    explicit Calls(bool isCluster)
        : m_isCluster(isCluster)
    {
    }

    // The command's name is a literal. Its key is its first argument unless another is given.
    Calls& add(Command command) { return add(std::span(command.begin(), command.size())); }
    Calls& add(std::span<const std::string_view> command, int64_t growth = 0);
    Calls& addFor(std::string_view key, Command command);

    Calls& growing(std::string_view key, int64_t bytes); // beyond what its commands said
    // Has the server's time for these commands learnt as that of so many units.
    Calls& costing(SharedCost unitCost, size_t units);
    // Leaves ERR and WRONGTYPE replies for the caller.
    Calls& toleratingErrors();

    size_t count() const { return m_count; }
    size_t bytes() const { return m_bytes; }

private:
    friend class Link;

    Group& append(std::string_view key, std::span<const std::string_view> command);

    bool m_isCluster;
    std::map<size_t, Group> m_groups;
    size_t m_count = 0;
    size_t m_bytes = 0;
    SharedCost m_unitCost;
    size_t m_units = 0;
    bool m_toleratesErrors = false;
};

// The replies to Calls, in the order in which the commands were added.
class Answers {
public:
    Reply operator[](size_t position) const { return m_replies[position]; }
    Reply take() { return m_replies[m_taken++]; }

private:
    friend class Link;

    std::vector<std::unique_ptr<Replies>> m_owners;
    std::vector<Reply> m_replies;
    size_t m_taken = 0;
};

// Why a job's command failed. What a new look at the deployment may cure is transient.
Error explainJobError(Reply error, std::string_view command);
Error outOfMemory();
bool isOutOfMemoryError(const Error& error);

} // namespace kc
