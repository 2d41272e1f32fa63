#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/split/drift.h"
#include "core/split/removal.h"
#include "core/split/steps.h"
#include "core/split/survey.h"
#include "core/transfer/family.h"

#include <QObject>

namespace kc {
namespace {

using Pages = Session::Pages;

constexpr int MostPasses = 6;
constexpr size_t MostKeptSources = 10'000; // they are listed in the marker

std::unexpected<Error> askWhichSide(Session& session, const QString& cause)
{
    return session.ask(Question::WhichSide,
                       cause + QObject::tr(" Choose the side to keep. The other is parked, not deleted."));
}

JobState inPhase(JobState state, Phase phase)
{
    state.phase = phase;
    return state;
}

// While both sides are written they can be compared directly.
Status decideAtBoth(Session& session)
{
    KC_LET(isEqual, compareWithAllParts(session));
    const std::optional<Side> keep = session.options().keep;
    if (!isEqual && !keep)
        return askWhichSide(session, differencesText(session.report().comparison.value_or(Comparison())));
    if (isEqual || keep == Side::Source) {
        JobState next = inPhase(session.state(), Phase::Returning);
        next.parksParts = !isEqual;
        return session.commit(next);
    }
    if (session.state().marker == MarkerState::Split)
        KC_TRY(session.move(session.state(), MarkerState::Parts));
    std::vector<std::string> differing;
    KC_TRY(session.forEachPage(QObject::tr("Comparing"), Pages::Usable, [&](std::span<PartSet> sets) -> Status {
        for (PartSet& set : sets) {
            KC_LET(verdict, session.mover().compareLive({&set, 1}));
            if (set.source.exists() && !verdict.comparison.isClean())
                differing.push_back(set.source.key);
        }
        return {};
    }));
    KC_TRY(setAside(session, differing));
    return session.setPhase(Phase::Restoring);
}

Status decideAtDone(Session& session)
{
    KC_LET(drift, assessWithAllParts(session));
    const std::optional<Side> keep = session.options().keep;
    if (!drift.conflicts.empty() && !keep)
        return askWhichSide(
            session,
            QObject::tr("Both “%1” and its parts may have been written since the switch, and they differ.")
                .arg(nameLabel(drift.conflicts[0])));
    JobState next = inPhase(session.state(), Phase::Restoring);
    next.keptSources = drift.movedAlone;
    if (keep == Side::Source) {
        next.keptSources.insert(next.keptSources.end(), drift.conflicts.begin(), drift.conflicts.end());
        next.parksParts = !drift.conflicts.empty();
    }
    if (next.keptSources.size() > MostKeptSources)
        return fail(Error::Kind::Denied,
                    QObject::tr("More than %1 sources have been written since the switch. Nothing was changed. Merge "
                                "them into their parts by hand, delete them, and roll back again.")
                        .arg(formatCount(MostKeptSources)));
    // Before the phase changes: from then on, whatever has the source's name is overwritten.
    if (keep == Side::Parts)
        KC_TRY(setAside(session, drift.conflicts));
    std::ranges::sort(next.keptSources);
    return session.commit(next);
}

std::vector<PartSet> notKept(Session& session, std::span<PartSet> sets)
{
    std::vector<PartSet> others;
    for (PartSet& set : sets) {
        if (!std::ranges::binary_search(session.state().keptSources, set.source.key))
            others.push_back(std::move(set));
    }
    return others;
}

Status unpark(Session& session)
{
    KC_LET(sources, session.sources(true));
    std::vector<std::string> parkedNames;
    for (const std::string& source : sources)
        parkedNames.push_back(parkedKey(source, session.job().id));
    KC_LET(parked, session.reader().probe(parkedNames));
    KC_LET(present, session.reader().probe(sources));
    Calls calls = session.link().calls();
    for (size_t i = 0; i < sources.size(); ++i) {
        if (!parked[i].exists())
            continue;
        if (std::ranges::binary_search(session.state().keptSources, sources[i])) {
            KC_TRY(setAside(session, {parkedNames[i]}));
            continue;
        }
        if (present[i].exists())
            KC_TRY(setAside(session, {sources[i]}));
        calls.add({"RENAMENX", parkedNames[i], sources[i]}).toleratingErrors(); // it may have expired
        if (calls.count() >= 100)
            KC_TRY(session.link().write(std::exchange(calls, session.link().calls())));
    }
    KC_TRY(session.link().write(std::move(calls)));
    return session.link().settle();
}

// Sources that were kept because only they had been written: a late write to their parts would be lost with them.
Status checkKeptSources(Session& session)
{
    if (session.state().keptSources.empty() || session.state().parksParts)
        return {};
    bool haveMoved = !session.baseline();
    KC_TRY(session.forEachPage(QObject::tr("Checking the parts"), Pages::All, [&](std::span<PartSet> sets) -> Status {
        for (const PartSet& set : sets) {
            const std::optional<Baseline>& baseline = session.baseline();
            if (baseline && std::ranges::binary_search(session.state().keptSources, set.source.key)) {
                KC_LET(moved, havePartsMoved(session, {&set, 1}, *baseline));
                haveMoved = haveMoved || moved;
            }
        }
        return {};
    }));
    if (!haveMoved)
        return {};
    JobState next = inPhase(session.state(), Phase::Switched);
    next.keptSources.clear();
    return session.commit(next);
}

// Says whether anything had to be changed.
Result<bool> restoreOnce(Session& session)
{
    bool hasChanged = false;
    const auto findDiffering = [&](std::span<PartSet> page) -> Status {
        std::vector<PartSet> sets = notKept(session, page);
        const auto copyExpiries = [&]() -> Status {
            for (const PartSet& set : sets) {
                if (!isSameExpiry(session.expiries().logicalExpiry(set), std::max(set.source.expiryMs, NoExpiry)))
                    KC_TRY(session.expiries().copyToSource(set));
            }
            return {};
        };
        KC_TRY(copyExpiries()); // or the source could expire while it is restored
        KC_LET(changed, session.mover().copyToSources(sets));
        hasChanged = hasChanged || changed;
        if (!changed)
            return session.plan().dualWrites ? session.expiries().copyToParts(sets) : Status();
        for (PartSet& set : sets)
            set.source.expiryMs = NoExpiry; // it may have been replaced
        return copyExpiries();
    };
    KC_TRY(session.forEachPage(QObject::tr("Restoring the source"), Pages::Usable, findDiffering));
    return hasChanged;
}

// In quiet mode the parts' digests are taken before the last pass, so any write that it could miss shows later.
Result<JobState> restoreSources(Session& session)
{
    const bool isQuiet = !session.plan().dualWrites;
    for (int pass = 0; pass < MostPasses; ++pass) {
        KC_LET(next, isQuiet ? withPartDigests(session) : session.state());
        KC_LET(hasChanged, restoreOnce(session));
        if (!hasChanged)
            return inPhase(next, Phase::Returning);
    }
    return fail(Error::Kind::Changed,
                isQuiet ? QObject::tr("The parts are still being written. Stop every writer, then roll back again.")
                        : QObject::tr("Every pass finds new differences, so some writer is not following the marker. "
                                      "Stop it, then roll back again."));
}

Status restore(Session& session)
{
    if (session.state().marker == MarkerState::Done) {
        KC_TRY(unpark(session));
        KC_TRY(checkAllPartsAreThere(session)); // the rollback may have rested for days
        if (session.plan().dualWrites)
            KC_TRY(session.move(session.state(), MarkerState::Parts));
    }
    KC_TRY(checkKeptSources(session));
    if (session.state().phase != Phase::Restoring)
        return {};
    KC_LET(next, restoreSources(session));
    session.note(session.state().keptSources.empty() ? QObject::tr("The source holds every write since the switch.")
                                                     : QObject::tr("The source had been written, and was kept."));
    return session.plan().dualWrites ? session.commit(next) : session.move(next, MarkerState::None);
}

Status sendApplicationBack(Session& session)
{
    while (session.state().marker != MarkerState::None) {
        const auto previous = static_cast<MarkerState>(static_cast<int>(session.state().marker) - 1);
        KC_TRY(session.move(session.state(), previous));
    }
    const bool wasQuietlySwitched = !session.plan().dualWrites && session.state().switchedAtMs != 0;
    if (!wasQuietlySwitched || session.state().parksParts) {
        KC_LET(next, withPartDigests(session));
        return session.commit(inPhase(next, Phase::Removing));
    }
    KC_LET(haveMoved, haveAnyPartsMoved(session));
    JobState next = inPhase(session.state(), Phase::Removing);
    if (haveMoved && !session.options().keep)
        return askWhichSide(session,
                            QObject::tr("The parts were written while the application was sent back, so a "
                                        "writer was not stopped."));
    if (haveMoved && session.options().keep == Side::Parts) {
        next.baseline.clear(); // so that any difference counts as the source's
        next.keptSources.clear();
        return session.move(inPhase(next, Phase::Switched), MarkerState::Done);
    }
    next.parksParts = haveMoved;
    return session.commit(next);
}

Status finish(Session& session)
{
    KC_TRY(removeParts(session));
    const SplitPlan& plan = session.plan();
    if (plan.isFamily)
        KC_TRY(session.link().ask({"SREM", FamiliesKey, plan.source}));
    KC_TRY(unlinkOwn(session, {session.recordKey()}));
    KC_TRY(session.marker().remove());
    session.note(markerMeaning(MarkerState::None));
    return session.adopt({.phase = Phase::RolledBack});
}

Status advance(Session& session)
{
    KC_TRY(session.waitOut());
    const JobState& state = session.state();
    switch (state.phase) {
    case Phase::Restoring:
        return restore(session);
    case Phase::Returning:
        return sendApplicationBack(session);
    case Phase::Removing:
        return finish(session);
    default:
        if (state.marker <= MarkerState::Dual)
            return session.move(inPhase(state, Phase::Returning), MarkerState::None);
        return state.marker == MarkerState::Done ? decideAtDone(session) : decideAtBoth(session);
    }
}

} // namespace

Status runRollback(Session& session)
{
    // With the marker at “none” all along, there is nobody to wait for.
    if (session.state().phase < Phase::Switched && session.state().marker == MarkerState::None)
        KC_TRY(session.setPhase(Phase::Returning));
    while (session.state().phase != Phase::RolledBack)
        KC_TRY(advance(session));
    return {};
}

} // namespace kc
