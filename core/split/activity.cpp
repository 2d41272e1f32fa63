#include "core/split/activity.h"

#include "core/split/steps.h"
#include "core/transfer/watch.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t KeysPerCall = 200;
// Idle time is in whole seconds, by a clock that is set ten times a second.
constexpr Seconds ClockSlack = 300ms;
constexpr Seconds Glimpse = 2s;
constexpr int MostSpells = 3;

// While a server saves, it does not note who uses its keys.
Result<bool> isSaving(Link& link, std::string_view key)
{
    KC_LET(primary, link.primaryOf(key));
    KC_LET(replies, link.askNode(*primary, Batch({"INFO", "persistence"})));
    Info info;
    info.add(replies.front().text());
    return info.number("rdb_bgsave_in_progress") == 1 || info.number("aof_rewrite_in_progress") == 1;
}

bool isFresh(Reply idle, Seconds spell)
{
    return idle.integer() && Seconds(static_cast<double>(*idle.integer())) < spell;
}

// A replica that cannot be asked is passed over.
Result<bool> isFreshOnReplica(Link& link, const Node& replica, const Shard& shard, std::span<const std::string> keys,
                              Seconds spell)
{
    Connection connection(replica.endpoint, link.control());
    if (!replica.state || !connection.open() || !connection.select(replica.endpoint.database.value_or(0)))
        return false;
    static_cast<void>(connection.attempt({"READONLY"}));
    while (!keys.empty()) {
        Batch batch;
        for (; !keys.empty() && batch.count() < KeysPerCall; keys = keys.subspan(1)) {
            if (shard.owned[slotOf(keys[0])])
                batch.add({"OBJECT", "IDLETIME", keys[0]});
        }
        for (const Reply idle : connection.exchange(batch).value_or(Replies())) {
            if (isFresh(idle, spell))
                return true;
        }
        KC_TRY(link.rest(1ms));
    }
    return false;
}

Result<std::optional<bool>> isAnyFresh(Link& link, std::span<const std::string> keys, Seconds spell)
{
    for (size_t first = 0; first < keys.size(); first += KeysPerCall) {
        Calls calls = link.calls();
        const auto some = keys.subspan(first, std::min(KeysPerCall, keys.size() - first));
        for (const std::string& key : some)
            calls.addFor(key, {"OBJECT", "IDLETIME", key});
        Result<Answers> answers = link.ask(std::move(calls.toleratingErrors()));
        if (!answers && answers.error().kind == Error::Kind::Denied)
            return std::nullopt;
        KC_TRY(answers);
        for (size_t i = 0; i < some.size(); ++i) {
            if ((*answers)[i].isError())
                return std::nullopt;
            if (isFresh((*answers)[i], spell))
                return true;
        }
    }
    for (const Shard& shard : link.deployment().shards) {
        for (const Node& replica : shard.replicas) {
            KC_LET(isFreshThere, isFreshOnReplica(link, replica, shard, keys, spell));
            if (isFreshThere)
                return true;
        }
    }
    return false;
}

} // namespace

Result<std::optional<bool>> wereUsedDuring(Session& session, std::span<const std::string> keys, Seconds spell)
{
    if (keys.empty() || spell <= 0s)
        return false;
    Link& link = session.link();
    KC_LET(canSee, isAnyFresh(link, keys.first(1), 0s));
    for (int spells = 0; canSee && spells < (spell > Glimpse ? MostSpells : 1); ++spells) {
        KC_TRY(link.rest(Seconds(std::ceil(spell.count())) + ClockSlack));
        KC_LET(saving, isSaving(link, keys[0]));
        KC_LET(used, isAnyFresh(link, keys, spell));
        if (!saving || used.value_or(true))
            return used;
    }
    return std::nullopt;
}

QString SourceActivity::text() const
{
    if (isWritten)
        return QObject::tr("The old key is still being written.");
    if (isUsed.value_or(false))
        return QObject::tr("The old key is still being read.");
    if (!exists)
        return QObject::tr("The old key does not exist, and nobody has made it again.");
    return isUsed ? QObject::tr("Nobody is reading or writing the old key.")
                  : QObject::tr("Nobody is writing the old key. This server does not show whether it is read.");
}

Status runObserve(Session& session)
{
    Link& link = session.link();
    KC_LET(sources, session.sources(false));
    session.meter().setActivity(QObject::tr("Watching the source"));
    KC_LET(probes, session.reader().probe(std::span(sources).first(std::min(sources.size(), Watch::MostKeys))));
    std::vector<std::string> watched;
    for (const KeyProbe& source : probes) {
        if (link.sharesSlot(source.key, probes[0].key))
            watched.push_back(source.key);
    }
    KC_LET(watch, Watch::start(link, watched.empty() ? std::vector{session.plan().source} : watched));
    KC_LET(used, wereUsedDuring(session, sources, Glimpse));
    if (!used)
        KC_TRY(link.rest(Glimpse));
    KC_LET(held, watch.held());
    session.report().activity = {std::ranges::any_of(probes, &KeyProbe::exists), !held, used};
    session.note(markerMeaning(session.state().marker));
    return {};
}

} // namespace kc
