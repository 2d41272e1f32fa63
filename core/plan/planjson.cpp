#include "core/base/text.h"
#include "core/plan/jsonfields.h"
#include "core/plan/plan.h"
#include "core/redis/endpoint.h"

namespace kc {
namespace {

constexpr std::array Types{"", "string", "hash", "list", "set", "zset"};
constexpr std::array Strategies{"buckets", "groups", "score-ranges", "periods",
                                "pages",   "chunks", "json-hash",    "json-keys"};
constexpr std::array Hashes{"crc32", "java"};
constexpr std::array Periods{"day", "month"};
constexpr std::array Units{"s", "ms"};

} // namespace

QJsonObject SplitPlan::toJson() const
{
    QJsonArray groupList;
    for (const Group& group : groups)
        groupList << QJsonObject{
            {"name", printable(group.name)}, {"patterns", toJsonList(group.patterns)}, {"ttl_ms", qint64{group.ttlMs}}};
    QJsonArray boundList;
    for (const double bound : bounds)
        boundList << bound;
    return {{"db", database},
            {"source", printable(source)},
            {"family", isFamily},
            {"type", printable(typeName(type))},
            {"strategy", nameIn(Strategies, strategy)},
            {"template", printable(nameTemplate)},
            {"dual_writes", dualWrites},
            {"deadline_ms", qint64{deadlineMs}},
            {"buckets", qint64{buckets}},
            {"bucket_hash", nameIn(Hashes, bucketHash)},
            {"groups", groupList},
            {"bounds", boundList},
            {"period", nameIn(Periods, period)},
            {"time_unit", nameIn(Units, timeUnit)},
            {"utc_offset_minutes", utcOffsetMinutes},
            {"time_after", printable(timeAfter)},
            {"page_size", qint64{pageSize}},
            {"pushes_left", pushesLeft},
            {"chunk_bytes", qint64{chunkBytes}}};
}

Result<SplitPlan> SplitPlan::fromJson(const QJsonObject& json)
{
    JsonFields fields(json);
    SplitPlan plan{.database = static_cast<int>(fields.integer("db", 0, MaxDatabase)),
                   .source = fields.bytes("source"),
                   .isFamily = fields.flag("family"),
                   .type = fields.oneOf<KeyType>("type", Types),
                   .strategy = fields.oneOf<Strategy>("strategy", Strategies),
                   .nameTemplate = fields.bytes("template"),
                   .dualWrites = fields.flag("dual_writes"),
                   .deadlineMs = fields.integer("deadline_ms"),
                   .buckets = fields.integer("buckets"),
                   .bucketHash = fields.oneOf<BucketHash>("bucket_hash", Hashes),
                   .period = fields.oneOf<Period>("period", Periods),
                   .timeUnit = fields.oneOf<TimeUnit>("time_unit", Units),
                   .utcOffsetMinutes = static_cast<int>(fields.integer("utc_offset_minutes", INT_MIN, INT_MAX)),
                   .timeAfter = fields.bytes("time_after"),
                   .pageSize = fields.integer("page_size"),
                   .pushesLeft = fields.flag("pushes_left"),
                   .chunkBytes = fields.integer("chunk_bytes")};
    for (const auto& item : fields.array("groups", QJsonValue::Object)) {
        JsonFields group(item.toObject());
        plan.groups.push_back({group.bytes("name"), group.bytesList("patterns"), group.integer("ttl_ms", NoExpiry)});
        KC_TRY(group.status());
    }
    for (const auto& item : fields.array("bounds", QJsonValue::Double))
        plan.bounds.push_back(item.toDouble());
    KC_TRY(fields.status());
    KC_TRY(plan.check());
    return plan;
}

} // namespace kc
