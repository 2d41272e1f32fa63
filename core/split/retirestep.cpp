#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/split/activity.h"
#include "core/split/drift.h"
#include "core/split/removal.h"
#include "core/split/steps.h"
#include "core/transfer/family.h"

#include <QObject>

namespace kc {
namespace {

Status giveUpRollback(Session& session)
{
    KC_LET(drafts, session.sources(true));
    for (std::string& key : drafts)
        key = Mover::draftKey(key);
    KC_TRY(unlinkOwn(session, drafts));
    return session.setPhase(Phase::Switched);
}

Status stopWritingBoth(Session& session)
{
    while (session.state().marker != MarkerState::Done) {
        KC_LET(isEqual, compareWithAllParts(session));
        if (!isEqual)
            return fail(Error::Kind::Changed,
                        differencesText(session.report().comparison.value_or(Comparison()))
                            + QObject::tr(" Some writer is not writing both. Stop it, then roll back."));
        const bool isAtSplit = session.state().marker == MarkerState::Split;
        KC_TRY(session.move(session.state(), isAtSplit ? MarkerState::Parts : MarkerState::Done));
    }
    return {};
}

Status awaitQuiet(Session& session, std::span<const std::string> sources)
{
    const QString spell = formatDuration(session.options().quietSpell);
    session.meter().setActivity(QObject::tr("Watching for %1 whether anybody uses the source").arg(spell));
    KC_LET(used, wereUsedDuring(session, sources, session.options().quietSpell));
    if (used.value_or(false))
        return fail(Error::Kind::Changed,
                    QObject::tr("Somebody has read or written the source within %1, so it was not retired. Find that "
                                "client with a hot watch, move it to the parts, then retire again.")
                        .arg(spell));
    if (!used && !session.options().applicationHasMoved)
        return session.ask(Question::HasMoved,
                           QObject::tr("Reads of the source cannot be seen here: the server has an LFU policy, is "
                                       "saving, or does not allow OBJECT IDLETIME. Confirm that the whole application "
                                       "has moved to the parts."));
    if (used && !sources.empty() && session.options().quietSpell > 0s)
        session.note(QObject::tr("Nobody else read or wrote the source for %1.").arg(spell));
    return {};
}

void noteAge(Session& session)
{
    session.note(
        QObject::tr("The switch was %1 ago.").arg(formatDuration(session.job().timeSinceSwitch().value_or(0s))));
}

} // namespace

Status runRetire(Session& session)
{
    if (session.job().canGiveUpRollback())
        KC_TRY(giveUpRollback(session));
    KC_TRY(session.waitOut());
    KC_TRY(stopWritingBoth(session));
    KC_LET(drift, assessWithAllParts(session));
    KC_TRY(checkSourceAtRest(session, drift));
    noteAge(session);
    if (session.state().phase >= Phase::Retired) {
        session.note(QObject::tr("The source is retired, and nobody has made it again."));
        return {};
    }
    KC_LET(sources, session.sources(false));
    KC_LET(probes, session.reader().probe(sources));
    std::erase_if(probes, [&](const KeyProbe& source) { return source.type != session.plan().type; });
    sources.clear();
    for (KeyProbe& source : probes)
        sources.push_back(std::move(source.key));
    KC_TRY(awaitQuiet(session, sources));

    session.meter().setActivity(QObject::tr("Parking the source"));
    const auto parkedName = [&](std::string_view source) { return parkedKey(source, session.job().id); };
    KC_LET(written, changeIfUnchanged(session, sources, session.plan().type, drift.sources, parkedName));
    if (written)
        return checkSourceAtRest(session, {.movedAlone = {*written}});
    session.note(session.plan().isFamily || sources.empty()
                     ? QObject::tr("Parked %1.").arg(formatKeyCount(std::ssize(sources)))
                     : QObject::tr("The source is parked as “%1”.").arg(nameLabel(parkedName(sources[0]))));
    return session.setPhase(Phase::Retired);
}

Status runPurge(Session& session)
{
    KC_LET(drift, assessWithAllParts(session));
    KC_TRY(checkSourceAtRest(session, drift));
    noteAge(session);
    KC_LET(keys, session.sources(true));
    for (std::string& key : keys)
        key = parkedKey(key, session.job().id);
    session.meter().setActivity(QObject::tr("Purging"));
    KC_LET(removed, unlinkOwn(session, keys));
    KC_TRY(unlinkOwn(session, {session.recordKey()}));
    session.note(QObject::tr("Unlinked %1, which the server frees in the background.").arg(formatKeyCount(removed)));
    session.note(QObject::tr("The marker “%1” stays. Delete it once the application runs the final form of its code.")
                     .arg(nameLabel(session.marker().key())));
    if (!session.marker().isWritable()) { // there may be room now
        KC_TRY(session.marker().acquire());
    }
    return session.setPhase(Phase::Purged);
}

} // namespace kc
