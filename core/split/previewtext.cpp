#include "core/split/previewtext.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/keys/thresholds.h"
#include "core/transfer/family.h"

#include <QObject>

namespace kc {
namespace {

constexpr double NotableSkew = 3;

// As redis-cli would read it.
QString quoted(std::string_view name)
{
    return u'"' + printable(name).replace(u'"', "\\\"") + u'"';
}

QString readCommand(KeyType type, const QString& key)
{
    constexpr const char* forms[] = {"",
                                     "GETRANGE %1 <from> <to>",
                                     "HSCAN %1 <cursor> COUNT <n>",
                                     "LRANGE %1 <from> <to>",
                                     "SSCAN %1 <cursor> COUNT <n>",
                                     "ZSCAN %1 <cursor> COUNT <n>"};
    return QString(forms[familyIndex(type)]).arg(key);
}

QString writeCommand(KeyType type, const QString& key)
{
    constexpr const char* forms[] = {"",
                                     "APPEND %1 <bytes>",
                                     "HSET %1 <field> <value> …",
                                     "RPUSH %1 <item> …",
                                     "SADD %1 <member> …",
                                     "ZADD %1 <score> <member> …"};
    return QString(forms[familyIndex(type)]).arg(key);
}

QString lookUpCommand(KeyType type, const QString& key)
{
    if (type == KeyType::Hash)
        return QString("HMGET %1 <field> …").arg(key);
    return QString(type == KeyType::Set ? "SMISMEMBER %1 <member> …" : "ZMSCORE %1 <member> …").arg(key);
}

QStringList typeConsequences(const SplitPlan& plan)
{
    switch (plan.type) {
    case KeyType::Hash:
        return {QObject::tr("HGETALL, HLEN, HKEYS and HRANDFIELD on the old name. The generated code counts and "
                            "iterates part by part, so not at one instant.")};
    case KeyType::Set:
        return {QObject::tr("SINTER, SUNION, SDIFF, SMOVE and their STORE forms with this set."),
                QObject::tr("SPOP and SRANDMEMBER over the whole set.")};
    case KeyType::SortedSet:
        return {
            QObject::tr("A global ZRANK or ZREVRANK, and ZRANGE by rank. The top N is merged from the parts."),
            QObject::tr("ZPOPMIN, blocking pops such as BZPOPMIN, and ZUNION, ZINTER and GEO commands with this key.")};
    case KeyType::List:
        return {QObject::tr("Blocking pops (BLPOP, BRPOP, BLMOVE): consumers must poll."),
                QObject::tr("LINDEX, LSET, LINSERT, LREM, LTRIM and LMOVE over the whole list.")};
    default:
        return {QObject::tr("GET, GETRANGE, APPEND, INCR and bit commands on the old name.")};
    }
}

} // namespace

QStringList commandsOf(const SplitPreview& preview)
{
    const SplitPlan& plan = preview.plan;
    const Layout layout(plan);
    const std::string name = plan.isFamily ? layout.sourceWithId("<id>") : plan.source;
    const QString source = quoted(name);
    const QString part = quoted(layout.partKey(name, "<part>"));
    const QString marker = quoted(markerKey(plan));
    const QString parked = quoted(parkedKey(name, "<job>"));
    const auto mark = [&](const char* state) { return QString("HSET %1 state %2").arg(marker, state); };
    const auto atomically = [](const QStringList& commands) { return "MULTI; " + commands.join("; ") + "; EXEC"; };
    const auto heading = [](const QString& text) { return "# " + text; };

    QStringList lines{heading(QObject::tr("copy: in batches of about 1 ms; each write first WATCHes the marker")),
                      QString("HSET %1 job <job> state none").arg(marker)};
    if (plan.dualWrites)
        lines << mark("dual");
    if (plan.isFamily)
        lines << QString("SCAN <cursor> MATCH %1 COUNT <n>").arg(quoted(globForPrefix(layout.commonPrefix())));
    lines << readCommand(plan.type, source);
    if (!layout.isFixed())
        lines << QString("HSET %1 <field> <value>").arg(quoted(layout.manifestKey(name)));
    lines << atomically({writeCommand(layout.partType(), part)})
          << QString("PEXPIREAT %1 <%2>").arg(part, QObject::tr("the source's expiry, if any"));

    lines << heading("verify") << readCommand(plan.type, source) << readCommand(layout.partType(), part);
    if (plan.dualWrites)
        lines << atomically({lookUpCommand(plan.type, source), lookUpCommand(plan.type, part)});
    lines << heading(QObject::tr("switch: after a verify of its own"));
    lines << (plan.dualWrites ? QStringList{mark("split")}
                              : QStringList{"WATCH " + source, atomically({mark("done")})});
    lines << heading("retire");
    if (plan.dualWrites)
        lines << mark("parts") << mark("done");
    lines << "OBJECT IDLETIME " + source << "WATCH " + source << atomically({"RENAMENX " + source + u' ' + parked});
    lines << heading("purge") << "UNLINK " + parked;
    lines << heading(QObject::tr("rollback: after the switch, the source is first made equal to the parts"))
          << mark("none") << "WATCH " + part << atomically({"UNLINK " + part}) << "UNLINK " + marker;
    return lines;
}

QStringList consequencesOf(const SplitPreview& preview, const ServerState& server)
{
    const SplitPlan& plan = preview.plan;
    QStringList texts = typeConsequences(plan);
    texts << QObject::tr("Atomic updates of the whole key: scripts, WATCH, RENAME and DEL on the old name.");
    if (plan.type == KeyType::List && plan.strategy == Strategy::Periods)
        texts << QObject::tr("The order across periods: an item that came late is read with its own period.");
    if (plan.strategy == Strategy::JsonHash || plan.strategy == Strategy::JsonKeys)
        texts << QObject::tr("The exact text: once a property has changed, a rollback writes the object without the "
                             "spaces between properties.");
    if (preview.slotCount > 1)
        texts << QObject::tr("Transactions and multi-key commands across parts, which are in different slots.");
    if (!server.evictionPolicy.isEmpty() && server.evictionPolicy != "noeviction" && server.memoryLimit)
        texts << QObject::tr(
                     "All-or-nothing eviction: under %1, parts are evicted one by one, so the key can be partly "
                     "there.")
                     .arg(server.evictionPolicy);
    return texts;
}

QStringList warningsOf(const SplitPreview& preview)
{
    QStringList texts;
    if (preview.parts.empty())
        return texts;
    const PartPreview& largest = *std::ranges::max_element(preview.parts, {}, &PartPreview::bytes);
    const KeyFacts facts{.bytes = largest.bytes, .length = largest.length, .type = Layout(preview.plan).partType()};
    if (Thresholds().severity(facts) != Severity::None)
        texts << QObject::tr("The largest part, “%1”, would still be big: %2, about %3.")
                     .arg(nameLabel(largest.key), lengthWithUnit(facts), formatBytes(largest.bytes));
    else if (preview.skew > NotableSkew && preview.plan.strategy != Strategy::Groups)
        texts << QObject::tr("The parts are uneven: the largest is %1 times the mean.").arg(preview.skew, 0, 'f', 1);
    if (preview.isCluster && preview.slotCount == 1)
        texts << QObject::tr("All parts are in one slot, so their memory and load stay on %1.").arg(largest.node);
    if (!preview.collisions.empty() && preview.blockers.empty())
        texts << QObject::tr("Parts that exist already will be adopted, and a rollback removes them.");
    return texts;
}

} // namespace kc
