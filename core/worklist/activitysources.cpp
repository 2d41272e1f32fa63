#include "core/worklist/activitysources.h"

#include "core/triage/triagereport.h"

namespace kc {
namespace {

std::span<const Suspect> suspectsOf(const std::shared_ptr<const TriageReport>& report)
{
    return report ? report->suspects : std::span<const Suspect>();
}

void addEvidence(KeyActivity& activity, const KeyEvidence& evidence)
{
    if (evidence.calls() > 0)
        activity.calls = evidence.calls();
    activity.wholeReads = evidence.wholeReads;
    activity.slowHits = evidence.slowHits;
    activity.slowestMicros = evidence.slowestMicros;
    activity.clients = std::ssize(evidence.clients);
}

void addSuspicion(KeyActivity& activity, const Suspect& suspect)
{
    if (suspect.callShare > 0)
        activity.callsAround = suspect.evidence.calls() / suspect.callShare.value_or(1);
    activity.isHotByServer = suspect.hotBy.has_value();
    activity.slowHitsAreOld = !suspect.isRecentlyLogged();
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
    for (const Suspect& suspect : suspectsOf(triage)) {
        if (suspect.isNamed() && suspect.key == key)
            addSuspicion(activity, suspect);
    }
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
    for (const Suspect& suspect : suspectsOf(triage)) {
        if (const auto id = access.find(suspect.key.database, suspect.key.name); id && suspect.isNamed())
            addSuspicion(activities[*id], suspect);
    }
    for (const KeyHeat& ranked : heat.keys) {
        if (const auto id = access.find(ranked.key.database, ranked.key.name))
            addHeat(activities[*id], ranked, heat);
    }
    return {access.snapshot(), std::move(activities)};
}

} // namespace kc
