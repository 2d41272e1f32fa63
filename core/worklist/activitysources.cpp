#include "core/worklist/activitysources.h"

namespace kc {
namespace {

void addEvidence(KeyActivity& activity, const KeyEvidence& evidence)
{
    if (const double calls = evidence.reads + evidence.writes; calls > 0)
        activity.calls = calls;
    activity.wholeReads = evidence.wholeReads;
    activity.slowHits = evidence.slowHits;
    activity.slowestMicros = evidence.slowestMicros;
    activity.clients = std::ssize(evidence.clients);
}

void addHeat(KeyActivity& activity, const KeyHeat& heat, const HotRanking& ranking)
{
    activity.calls = heat.calls();
    activity.callsAround = std::max(ranking.callsAround(heat), heat.calls());
}

} // namespace

std::optional<KeyActivity> ActivitySources::of(const KeyRef& key) const
{
    const auto seen = evidence->find(key);
    const auto ranked = std::ranges::find(heat.keys, key, &KeyHeat::key);
    if (seen == evidence->end() && ranked == heat.keys.end())
        return std::nullopt;
    KeyActivity activity;
    if (seen != evidence->end())
        addEvidence(activity, seen->second);
    if (ranked != heat.keys.end())
        addHeat(activity, *ranked, heat);
    return activity;
}

std::pair<KeySnapshot, KeyActivities> ActivitySources::joinTo(Ledger& ledger) const
{
    Ledger::Access access = ledger.access(); // one lock for all of it, since folding changes the ids
    KeyActivities activities;
    for (const auto& [key, seen] : *evidence) {
        if (const auto id = access.find(key.database, key.name))
            addEvidence(activities[*id], seen);
    }
    for (const KeyHeat& ranked : heat.keys) {
        if (const auto id = access.find(ranked.key.database, ranked.key.name))
            addHeat(activities[*id], ranked, heat);
    }
    return {access.snapshot(), std::move(activities)};
}

} // namespace kc
