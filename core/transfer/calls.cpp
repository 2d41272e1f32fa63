#include "core/transfer/calls.h"

#include "core/base/slot.h"
#include "core/redis/servererror.h"

#include <QObject>

namespace kc {

Calls::Group& Calls::append(std::string_view key, std::span<const std::string_view> command)
{
    Group& group = m_groups[m_isCluster ? slotOf(key) : 0];
    const size_t before = group.batch.wire().size();
    group.batch.add(command);
    group.positions.push_back(m_count++);
    group.names.push_back(command[0]);
    m_bytes += group.batch.wire().size() - before;
    return group;
}

Calls& Calls::add(std::span<const std::string_view> command, int64_t growth)
{
    append(command[1], command).growth += growth;
    return *this;
}

Calls& Calls::addFor(std::string_view key, Command command)
{
    append(key, std::span(command.begin(), command.size()));
    return *this;
}

Calls& Calls::growing(std::string_view key, int64_t bytes)
{
    if (const auto group = m_groups.find(m_isCluster ? slotOf(key) : 0); group != m_groups.end())
        group->second.growth += bytes;
    return *this;
}

Calls& Calls::costing(SharedCost unitCost, size_t units)
{
    m_unitCost = std::move(unitCost);
    m_units = std::max<size_t>(units, 1);
    return *this;
}

Calls& Calls::toleratingErrors()
{
    m_toleratesErrors = true;
    return *this;
}

Error outOfMemory()
{
    return {Error::Kind::Other, QObject::tr("The server is out of memory. Free some, then run the step again.")};
}

bool isOutOfMemoryError(const Error& error)
{
    return error.message == outOfMemory().message;
}

Error explainJobError(Reply error, std::string_view command)
{
    using enum Error::Kind;
    const std::string_view code = error.errorCode();
    if (code == "MOVED")
        return {Unavailable, QObject::tr("A slot has moved to another node.")};
    if (code == "ASK" || code == "TRYAGAIN")
        return {Unavailable, QObject::tr("A slot is being moved to another node. The job can go on once it has.")};
    if (code == "READONLY" || code == "UNBLOCKED")
        return {Unavailable, QObject::tr("The server has become a replica. Connect to the new primary.")};
    if (code == "OOM" || (code == "EXECABORT" && error.text().contains("OOM")))
        return outOfMemory();
    if (code == "EXECABORT")
        return {Unavailable, QObject::tr("The server discarded a transaction.")};
    if (code == "MISCONF")
        return {Other,
                QObject::tr("The server refuses writes because it cannot save. Mend that and run the step again.")};
    if (code == "NOREPLICAS")
        return {Other, QObject::tr("The server refuses writes because too few replicas follow it. Try again later.")};
    if (code == "WRONGTYPE")
        return {Changed, QObject::tr("A key of this job has been replaced by one of another type. It was left alone.")};
    if (code == "NOPERM" && !isCommandRefused(error))
        return {
            Denied,
            QObject::tr("This user may not use one of the job's keys. Allow the source, its parts and keycleave:*.")};
    return explainServerError(error, command);
}

} // namespace kc
