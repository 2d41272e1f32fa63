#include "core/base/units.h"
#include "core/journal/journal.h"
#include "core/keys/keylabels.h"
#include "core/split/drift.h"
#include "core/split/steps.h"
#include "core/transfer/watch.h"

#include <QObject>

namespace kc {
namespace {

std::unexpected<Error> wasWritten()
{
    return fail(Error::Kind::Changed,
                QObject::tr("The source was written while it was verified, so nothing was switched. Stop every writer, "
                            "copy again, then switch."));
}

Status verify(Session& session, Baseline* baseline)
{
    KC_LET(verdict, session.compare(baseline));
    const Comparison& comparison = verdict.comparison;
    JobState& state = session.job().state;
    if (state.phase == Phase::Copied || state.phase == Phase::Verified)
        state.phase = comparison.isClean() ? Phase::Verified : Phase::Copied;
    if (comparison.isClean()) {
        session.note(QObject::tr("Compared %1, and their TTLs, both ways: no difference.")
                         .arg(amountText(session.plan(), comparison)));
        return {};
    }
    QString advice = QObject::tr("Stop every writer and copy again.");
    if (state.phase >= Phase::Switched)
        advice = QObject::tr("Some writer is not following the marker. Stop it, then roll back.");
    else if (session.plan().dualWrites)
        advice = QObject::tr("Some writer is not writing both. Have it follow the marker, then copy again.");
    return fail(Error::Kind::Changed, differencesText(comparison) + u' ' + advice);
}

// The last look before the commit. A family has too many keys to watch, so its sources are read once more.
Status checkNothingMoved(Session& session, const Baseline& baseline)
{
    return session.forEachPage(QObject::tr("Checking"), Session::Pages::Usable, [&](std::span<PartSet> sets) -> Status {
        KC_LET(time, session.reader().timeMs(session.marker().key()));
        for (const PartSet& set : sets) {
            if (const auto gone = vanishedParts(set, baseline, time); !gone.empty())
                return fail(Error::Kind::Changed,
                            QObject::tr("The part “%1” has just vanished, so nothing was switched. It may have been "
                                        "evicted. Copy again.")
                                .arg(nameLabel(gone[0])));
        }
        if (!session.plan().isFamily)
            return {};
        KC_LET(digests, session.mover().digestSources(sets));
        for (size_t i = 0; i < sets.size(); ++i) {
            if (!baseline.of(sets[i].source.key).becomes(digests[i], time))
                return wasWritten();
        }
        return {};
    });
}

Result<JobState> switchedState(Session& session, JobState state)
{
    KC_LET(time, session.reader().timeMs(session.marker().key()));
    state.phase = Phase::Switched;
    state.switchedAtMs = time;
    state.isWaitedOut = false;
    state.marker = session.plan().dualWrites ? MarkerState::Split : MarkerState::Done;
    return state;
}

Status switchQuietly(Session& session)
{
    Link& link = session.link();
    // A family's marker is in its pattern's slot, and no key of that name is written.
    KC_LET(watch, Watch::start(link, {&session.plan().source, 1}));
    Baseline baseline;
    if (const Status verified = verify(session, &baseline); !verified) {
        if (verified.error().kind != Error::Kind::Changed)
            return verified;
        return watch.held().value_or(true) ? verified : wasWritten();
    }
    for (const Shard& shard : link.deployment().shards) {
        if (shard.owned.any() && shard.primary.state)
            KC_TRY(session.marker().awaitReplicas(slotsIn(shard.owned)[0]));
    }
    KC_TRY(checkNothingMoved(session, baseline));
    KC_LET(next, session.withBaseline(baseline).and_then(std::bind_front(switchedState, std::ref(session))));
    KC_TRY(journal::save(session.job()));
    KC_LET(committed, watch.commit(session.marker().commandsFor(next)));
    if (!committed)
        return wasWritten();
    link.close(); // the commit has tripped our own fence
    return session.adopt(next);
}

} // namespace

QString differencesText(const Comparison& comparison)
{
    return comparison.differences == 1
        ? QObject::tr("The source and its parts have 1 difference.")
        : QObject::tr("The source and its parts have %1 differences.").arg(formatCount(comparison.differences));
}

Status runVerify(Session& session)
{
    if (session.state().marker != MarkerState::Done)
        return verify(session, nullptr);
    KC_LET(drift, assessDrift(session));
    KC_TRY(checkSourceAtRest(session, drift));
    if (!drift.vanished.empty())
        return fail(Error::Kind::Changed, vanishedText(drift.vanished));
    session.note(QObject::tr("The source holds no write that the parts lack, and no part has vanished."));
    return {};
}

Status runSwitch(Session& session)
{
    const bool isDual = session.plan().dualWrites;
    KC_TRY(session.waitOut());
    if (session.state().phase < Phase::Switched && isDual) {
        KC_TRY(verify(session, nullptr));
        KC_LET(next, switchedState(session, session.state()));
        KC_TRY(session.move(next, next.marker));
    } else if (session.state().phase < Phase::Switched) {

        KC_TRY(switchQuietly(session));
        KC_TRY(session.waitOut());
    }
    session.note(markerMeaning(session.state().marker));
    if (isDual || session.state().phase != Phase::Switched)
        return {};
    // A writer that was not stopped may have had the old marker for a moment longer.
    KC_LET(drift, assessDrift(session));
    KC_TRY(checkSourceAtRest(session, drift));
    session.note(QObject::tr("The source has not been written since. Writers that follow the marker can start again."));
    return {};
}

} // namespace kc
