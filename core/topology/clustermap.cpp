#include "core/topology/clustermap.h"

#include "core/base/text.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t MostNodes = 5000; // five times what clusters are meant for
constexpr size_t LongestHost = 255;

void addRange(SlotSet& set, std::optional<size_t> first, std::optional<size_t> last)
{
    if (first && last && *first <= *last && *last < SlotCount)
        set |= SlotSet().set() >> (SlotCount - 1 - (*last - *first)) << *first;
}

// 0-5460, 5461, [77->-id] on its way out, or [77-<-id] on its way in.
void addSlots(ClusterEntry& entry, std::string_view word)
{
    const bool isMoving = word.starts_with('[');
    word.remove_prefix(isMoving ? 1 : 0);
    const auto first = parseNumber<size_t>(takeUntil(word, '-'));
    if (!isMoving)
        addRange(entry.owned, first, word.empty() ? first : parseNumber<size_t>(word));
    else if (word.starts_with('<'))
        addRange(entry.importing, first, first);
}

// id ip:port@bus[,hostname] flags primary ping pong epoch link slots...
std::optional<ClusterEntry> parseLine(std::string_view line)
{
    ClusterEntry entry;
    entry.id = takeUntil(line, ' ');
    std::string_view address = takeUntil(line, ' ');
    address = address.substr(0, address.find_first_of("@,"));
    const size_t colon = address.rfind(':');
    if (colon == std::string_view::npos)
        return std::nullopt;
    entry.address = {abbreviated(address.substr(0, colon), LongestHost),
                     parseNumber<uint16_t>(address.substr(colon + 1)).value_or(0)};
    for (std::string_view flags = takeUntil(line, ' '); !flags.empty();) {
        const std::string_view flag = takeUntil(flags, ',');
        if (flag == "handshake")
            return std::nullopt;
        entry.isMyself = entry.isMyself || flag == "myself";
        entry.hasFailed = entry.hasFailed || flag == "fail" || flag == "noaddr";
    }
    if (const std::string_view primary = takeUntil(line, ' '); primary != "-")
        entry.primaryId = primary;
    takeUntil(line, ' ');
    takeUntil(line, ' ');
    entry.epoch = parseNumber(takeUntil(line, ' ')).value_or(0);
    takeUntil(line, ' ');
    while (!line.empty())
        addSlots(entry, takeUntil(line, ' '));
    return entry;
}

} // namespace

ClusterMap parseClusterNodes(std::string_view text)
{
    ClusterMap map;
    while (!text.empty() && map.size() <= MostNodes) {
        std::string_view line = takeUntil(text, '\n');
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        if (auto entry = parseLine(line))
            map.push_back(std::move(*entry));
    }
    return map;
}

ClusterMap parseClusterSlots(Reply ranges)
{
    ClusterMap map;
    std::map<std::string, size_t> places;
    for (const Reply range : ranges) {
        ReplyIterator item = range.begin();
        const auto first = item.take().integer();
        const auto last = item.take().integer();
        for (std::string primaryId; item != range.end() && map.size() <= MostNodes;) {
            const Reply node = item.take();
            const Address address{node[0].text() == "?" ? QString() : abbreviated(node[0].text(), LongestHost),
                                  static_cast<uint16_t>(node[1].integer().value_or(0))};
            const std::string id = node.size() > 2 ? std::string(node[2].text()) : address.text().toStdString();
            const auto [place, isNew] = places.try_emplace(id, map.size());
            if (isNew)
                map.push_back({id, primaryId, address});
            if (primaryId.empty()) {
                addRange(map[place->second].owned, first, last);
                primaryId = id;
            }
        }
    }
    return map;
}

Result<ClusterMap> readClusterMap(Connection& connection)
{
    KC_LET(nodes, connection.attempt({"CLUSTER", "NODES"}));
    KC_LET(ranges, connection.attempt({"CLUSTER", "SLOTS"}));
    ClusterMap map = nodes && !nodes->front().isError() ? parseClusterNodes(nodes->front().text()) : ClusterMap();
    ClusterMap forClients = ranges ? parseClusterSlots(ranges->front()) : ClusterMap();
    if (std::max(map.size(), forClients.size()) > MostNodes)
        return fail(Error::Kind::Protocol, QObject::tr("The cluster lists more than %1 nodes.").arg(MostNodes));
    if (map.empty())
        return forClients;
    // Only SLOTS knows whether clients are meant to use a node's host name or its IP address.
    for (ClusterEntry& entry : map) {
        const auto preferred = std::ranges::find(forClients, entry.id, &ClusterEntry::id);
        if (preferred != forClients.end() && !preferred->address.host.isEmpty())
            entry.address = preferred->address;
    }
    return map;
}

} // namespace kc
