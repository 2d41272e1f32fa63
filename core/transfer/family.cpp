#include "core/transfer/family.h"

#include "core/base/units.h"
#include "core/redis/servererror.h"
#include "core/topology/discovery.h"

#include <QObject>
#include <absl/container/flat_hash_set.h>

namespace kc {
namespace {

constexpr size_t MostPartsShown = 20;

Result<bool> scanShard(Link& link, size_t slot, const std::string& glob,
                       const std::function<bool(std::string_view)>& onKey)
{
    const std::string keyInSlot = std::to_string(numberInSlot(slot));
    const auto cost = std::make_shared<UnitCost>(1us);
    for (std::string cursor = "0";;) {
        const size_t count = link.unitsPerBatch(*cost);
        Calls calls = link.calls();
        calls.addFor(keyInSlot, {"SCAN", cursor, "MATCH", glob, "COUNT", std::to_string(count)}).costing(cost, count);
        KC_LET(answers, link.ask(std::move(calls)));
        for (const Reply key : answers[0][1]) {
            if (!onKey(key.text()))
                return false;
        }
        cursor = answers[0][0].text();
        if (cursor == "0")
            return true;
    }
}

// A key that changed nodes while they were scanned in turn can have been missed.
Status checkNoSlotMoved(Link& link)
{
    const Deployment& before = link.deployment();
    if (!before.isCluster())
        return {};
    KC_LET(primary, link.primaryOfSlot(0));
    KC_LET(after, rediscover(primary->connection.endpoint(), before, link.control()));
    const bool isSteady = std::ranges::equal(before.shards, after.shards, [](const Shard& one, const Shard& other) {
        return one.primary.id == other.primary.id && one.owned == other.owned && one.epoch == other.epoch
            && one.importing.none() && other.importing.none();
    });
    if (!isSteady)
        return fail(Error::Kind::Unavailable, QObject::tr("Slots are being moved. The job can go on once they rest."));
    return {};
}

} // namespace

std::string parkedKey(std::string_view source, const QString& jobId)
{
    return keyBeside(source, "parked:" + jobId.toStdString());
}

std::string globForPrefix(std::string_view prefix)
{
    std::string glob;
    for (const char c : prefix) {
        if (std::string_view("*?[]\\").contains(c))
            glob += '\\';
        glob += c;
    }
    return glob + '*';
}

Status scanKeys(Link& link, const std::string& glob, const std::function<bool(std::string_view)>& onKey)
{
    for (const Shard& shard : link.deployment().shards) {
        if (shard.owned.none())
            continue;
        KC_LET(wantsMore, scanShard(link, slotsIn(shard.owned)[0], glob, onKey));
        if (!wantsMore)
            return {};
    }
    return checkNoSlotMoved(link);
}

Result<FamilyScan> scanFamily(Link& link, const Layout& layout, const QString& parkedBy)
{
    FamilyScan scan;
    absl::flat_hash_set<std::string> sources;
    const auto add = [&](std::string_view source) {
        link.meter().addRead(sources.emplace(source).second ? 1 : 0);
        return std::ssize(sources) <= FamilyScan::MostKeys;
    };
    link.meter().setActivity(QObject::tr("Finding the family's keys"));
    KC_TRY(scanKeys(link, globForPrefix(layout.commonPrefix()), [&](std::string_view key) {
        if (layout.idOf(key))
            return add(key);
        const std::optional<std::string> source = layout.sourceOfPart(key);
        if (source && scan.someParts.size() < MostPartsShown)
            scan.someParts.emplace_back(key);
        return !source || add(*source);
    }));
    if (const std::string middle = "}:parked:" + parkedBy.toStdString() + ':'; !parkedBy.isEmpty())
        KC_TRY(scanKeys(link, "keycleave:{*" + middle + '*', [&](std::string_view key) {
            const std::string_view source = key.substr(key.find(middle) + middle.size());
            return !layout.idOf(source) || add(source);
        }));
    if (std::ssize(sources) > FamilyScan::MostKeys)
        return fail(Error::Kind::Denied,
                    QObject::tr("A family may have up to %1 keys. Cover it with several plans, such as user:1* and "
                                "user:2*.")
                        .arg(formatCount(FamilyScan::MostKeys)));
    scan.sources.assign(sources.begin(), sources.end());
    std::ranges::sort(scan.sources);
    return scan;
}

} // namespace kc
