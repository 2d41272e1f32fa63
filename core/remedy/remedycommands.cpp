#include "core/remedy/remedycommands.h"

#include "core/keys/keylabels.h"
#include "core/remedy/copies.h"
#include "core/transfer/family.h"

namespace kc::remedy {
namespace {

QStringList trimCommands(const RemedyPlan& plan, KeyType type, const QString& key, const QString& parked,
                         const QString& draft)
{
    if (type == KeyType::List)
        return {
            QString("LMOVE %1 %2 %3").arg(key, parked, plan.keptEnd == KeptEnd::Head ? "RIGHT LEFT" : "LEFT RIGHT")};
    if (type == KeyType::Stream)
        return {QString("XADD %1 …").arg(parked), QString("XTRIM %1 MINID …").arg(key)};
    return {QString("ZRANGESTORE %1 %2 …").arg(draft, key), QString("ZREMRANGEBYRANK %1 …").arg(key),
            QString("ZADD %1 …").arg(parked)};
}

} // namespace

QStringList commandsOf(const RemedyRecord& job, const std::string& key, KeyType type)
{
    constexpr std::array Reads{"", "GETRANGE", "HSCAN", "LRANGE", "SSCAN", "ZSCAN", "XRANGE", ""};
    constexpr std::array Writes{"", "APPEND", "HSET", "RPUSH", "SADD", "ZADD", "XADD", ""};
    const auto reading = [type, Reads](const QString& name) {
        return QString("%1 %2 …").arg(Reads.at(familyIndex(type)), name);
    };
    const auto writing = [type, Writes](const QString& name) {
        return QString("%1 %2 …").arg(Writes.at(familyIndex(type)), name);
    };
    const QString name = nameLabel(key);
    const QString parked = nameLabel(parkedKey(key, job.id));
    const QString draft = nameLabel(keyBeside(key, "draft:" + job.id.toStdString()));
    const QString parking = QString("RENAMENX %1 %2").arg(name, parked);
    switch (job.plan.kind) {
    case RemedyKind::Delete:
        return {parking};
    case RemedyKind::Expire:
        return {QString("PEXPIREAT %1 …").arg(name)};
    case RemedyKind::Trim:
        return trimCommands(job.plan, type, name, parked, draft) << reading(parked) << "UNLINK " + parked;
    case RemedyKind::Archive:
        return job.plan.removesKeys ? QStringList{parking, reading(parked)} : QStringList{reading(name)};
    case RemedyKind::Restore:
        return {writing(draft), QString("RENAMENX %1 %2").arg(draft, name)};
    case RemedyKind::Copies:
        break;
    }
    return {reading(name), writing(nameLabel(copyNames(job, key).front())),
            QString("HSET %1 copies %2").arg(nameLabel(keyBeside(key, "marker")), job.id)};
}

} // namespace kc::remedy
