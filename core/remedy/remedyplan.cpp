#include "core/remedy/remedyplan.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/plan/jsonfields.h"
#include "core/plan/plantext.h"
#include "core/redis/endpoint.h"

#include <QObject>

namespace kc {
namespace {

constexpr std::array Kinds{"delete", "expire", "trim", "archive", "restore", "copies"};
constexpr std::array Ends{"unsaid", "tail", "head"};
constexpr int64_t LongestTtlMs = int64_t{36'500} * 86'400'000;

Status require(bool holds, const QString& otherwise)
{
    return holds ? Status() : fail(Error::Kind::Invalid, otherwise);
}

} // namespace

std::string_view remedyName(RemedyKind kind)
{
    return nameIn(Kinds, kind);
}

QString remedyTitle(RemedyKind kind)
{
    const std::array titles{QObject::tr("Safe delete"), QObject::tr("Set a TTL"), QObject::tr("Trim"),
                            QObject::tr("Archive"),     QObject::tr("Restore"),   QObject::tr("Copies of a hot key")};
    return titles.at(static_cast<size_t>(kind));
}

Status RemedyPlan::check() const
{
    switch (kind) {
    case RemedyKind::Delete:
        break;
    case RemedyKind::Expire:
        return require(ttlMs >= 1000 && ttlMs + jitterMs.value_or(0) <= LongestTtlMs,
                       QObject::tr("Give a TTL from 1 s to 100 years, its jitter included."));
    case RemedyKind::Trim:
        return require((keepCount > 0) != (maxAgeMs > 0),
                       QObject::tr("Give either how many elements to keep, at least 1, or their greatest age."));
    case RemedyKind::Archive:
    case RemedyKind::Restore:
        return require(!archivePath.isEmpty(), QObject::tr("Choose the archive's file."));
    case RemedyKind::Copies:
        KC_TRY(require(copies >= 0 && copies <= MostCopies, QObject::tr("Make from 1 to %1 copies.").arg(MostCopies)));
        return require(staleMs >= 100 && staleMs <= 600'000, QObject::tr("Give a lag from 100 ms to 10 min."));
    }
    return {};
}

QString RemedyPlan::summary() const
{
    switch (kind) {
    case RemedyKind::Expire:
        return QObject::tr("Set a TTL of %1").arg(millisecondsText(ttlMs));
    case RemedyKind::Trim:
        return keepCount > 0 ? QObject::tr("Trim to %1").arg(formatCount(keepCount))
                             : QObject::tr("Trim to the last %1").arg(millisecondsText(maxAgeMs));
    case RemedyKind::Archive:
        return removesKeys ? QObject::tr("Archive and delete") : remedyTitle(kind);
    case RemedyKind::Copies:
        return copies == 1 ? QObject::tr("1 copy") : QObject::tr("%1 copies").arg(copies);
    default:
        return remedyTitle(kind);
    }
}

QJsonObject RemedyPlan::toJson() const
{
    QJsonArray numbers;
    for (const int number : copyNumbers)
        numbers << number;
    return {{"kind", nameIn(Kinds, kind)},
            {"database", database},
            {"ttl_ms", qint64{ttlMs}},
            {"jitter_ms", qint64{jitterMs.value_or(0)}},
            {"replaces_ttls", replacesTtls},
            {"allows_slow_expiry", allowsSlowExpiry},
            {"keep_count", qint64{keepCount}},
            {"max_age_ms", qint64{maxAgeMs}},
            {"cutoff_ms", qint64{cutoffMs}},
            {"kept_end", nameIn(Ends, keptEnd)},
            {"time_after", printable(timeAfter)},
            {"archive_path", archivePath},
            {"removes_keys", removesKeys},
            {"allows_writes", allowsWrites},
            {"archive_crc", qint64{archiveCrc}},
            {"new_name", printable(newName)},
            {"drops_ttls", dropsTtls},
            {"copies", qint64{copies}},
            {"stale_ms", qint64{staleMs}},
            {"copy_numbers", numbers}};
}

Result<RemedyPlan> RemedyPlan::fromJson(const QJsonObject& json)
{
    JsonFields fields(json);
    RemedyPlan plan{.kind = fields.oneOf<RemedyKind>("kind", Kinds),
                    .database = static_cast<int>(fields.integer("database", 0, MaxDatabase)),
                    .ttlMs = fields.integer("ttl_ms", 0, LongestTtlMs),
                    .jitterMs = fields.integer("jitter_ms", 0, LongestTtlMs),
                    .replacesTtls = fields.flag("replaces_ttls"),
                    .allowsSlowExpiry = fields.flag("allows_slow_expiry"),
                    .keepCount = fields.integer("keep_count"),
                    .maxAgeMs = fields.integer("max_age_ms"),
                    .cutoffMs = fields.integer("cutoff_ms"),
                    .keptEnd = fields.oneOf<KeptEnd>("kept_end", Ends),
                    .timeAfter = fields.bytes("time_after"),
                    .archivePath = fields.text("archive_path"),
                    .removesKeys = fields.flag("removes_keys"),
                    .allowsWrites = fields.flag("allows_writes"),
                    .archiveCrc = fields.integer("archive_crc"),
                    .newName = fields.bytes("new_name"),
                    .dropsTtls = fields.flag("drops_ttls"),
                    .copies = fields.integer("copies"),
                    .staleMs = fields.integer("stale_ms")};
    for (const auto& number : fields.array("copy_numbers", QJsonValue::Double))
        plan.copyNumbers.push_back(number.toInt());
    KC_TRY(fields.status());
    KC_TRY(plan.check());
    return plan;
}

} // namespace kc
