#include "core/journal/journal.h"
#include "core/keys/keylabels.h"
#include "core/split/steps.h"
#include "core/split/survey.h"

#include <QObject>

namespace kc {
namespace {

bool isRecognised(Session& session)
{
    return isSameDeployment(session.job().serverIds, session.serverIds());
}

Status markRolledBack(Session& session, const QString& evidence)
{
    session.note(evidence);
    return session.adopt({.phase = Phase::RolledBack});
}

Status begin(Session& session)
{
    if (!isRecognised(session))
        return fail(Error::Kind::Denied,
                    QObject::tr("This is not the server that the plan was made for: it has restarted, or the address "
                                "now leads to another deployment. Nothing was written. Make a new plan."));
    KC_LET(survey, surveySite(session, session.job().limits, SurveyDepth::Quick));
    if (!survey.preview.blockers.empty())
        return fail(survey.preview.blockers.front());

    Batch alongside;
    for (const std::string& label : session.plan().dualWrites ? std::vector<std::string>() : survey.adoptedLabels)
        alongside.add({"SADD", session.recordKey(), label});
    KC_LET(state, session.marker().acquire(JobState{.phase = Phase::Copying}, alongside));
    return session.adopt(state);
}

Result<bool> hasParts(Session& session)
{
    bool found = false;
    session.catalog().setRecordKey({});
    KC_TRY(session.forEachPage(QObject::tr("Looking for parts"), Session::Pages::All, [&](std::span<PartSet> sets) {
        found = found || std::ranges::any_of(sets, [](const PartSet& set) { return !set.keys().empty(); });
        return Status();
    }));
    return found;
}

// This journal says that the source is in use. If only the parts are left, it is out of date.
Status checkPartsHaveSources(Session& session)
{
    session.catalog().setRecordKey({});
    return session.forEachPage(QObject::tr("Looking for parts"), Session::Pages::All, [](std::span<PartSet> sets) {
        const auto orphaned =
            std::ranges::find_if(sets, [](const PartSet& set) { return !set.source.exists() && set.partCount() > 0; });
        if (orphaned == sets.end())
            return Status();
        return Status(fail(Error::Kind::Denied,
                           QObject::tr("The marker and “%1” are both gone, and its parts may be the only copy: the job "
                                       "may have been finished on another computer. Nothing was written. Forget this "
                                       "job by force, and import a fresh export.")
                               .arg(nameLabel(orphaned->source.key))));
    });
}

bool isClean(const Verdict& verdict)
{
    return verdict.comparison.isClean();
}

Status attachWithoutMarker(Session& session, Step step)
{
    const Phase phase = session.state().phase;
    if (phase == Phase::Planned && step == Step::Rollback)
        return markRolledBack(session, QObject::tr("Nothing had been written."));
    if (phase == Phase::Planned || phase == Phase::RolledBack) {
        KC_TRY(session.job().checkOrder(step));
        return step == Step::Copy ? begin(session) : Status();
    }
    const QString name = nameLabel(session.marker().key());
    if (!isRecognised(session))
        return fail(Error::Kind::Denied,
                    QObject::tr("This server does not hold the job's marker, “%1”. The address may now lead to another "
                                "deployment. Nothing was written. Connect to the one that holds it.")
                        .arg(name));
    if (step == Step::Rollback && !session.options().restoreMarker) {
        KC_LET(found, hasParts(session));
        KC_LET(source, session.link().ask({"EXISTS", session.plan().source}));
        if (!found && (phase == Phase::Removing || session.plan().isFamily || source[0].integer() == 1))
            return markRolledBack(session, QObject::tr("The parts and the marker were gone already."));
    }
    const QString cause = QObject::tr("The job's marker, “%1”, is gone: it was evicted or deleted, or the server now "
                                      "holds another deployment's data. Nothing was written.")
                              .arg(name);
    if (step == Step::Observe || step == Step::Verify)
        return fail(Error::Kind::Denied, cause);
    if (!session.options().restoreMarker)
        return session.ask(
            Question::LostMarker,
            cause
                + QObject::tr(" If this is the same data, and no other computer has taken the job further, the "
                              "marker can be restored from the journal."));

    JobState state = session.state();
    if (state.marker != MarkerState::Done) {
        KC_TRY(checkPartsHaveSources(session));
        // Only the marker could have said that the parts hold no later write.
        if (step == Step::Rollback && state.marker <= MarkerState::Dual && phase != Phase::Removing)
            state.parksParts = state.parksParts || !session.compare().transform(isClean).value_or(false);
    }
    // Without a marker the application may have stopped writing both, which the next comparison shows.
    state.isWaitedOut = false;
    KC_TRY(session.marker().acquire(state));
    session.note(QObject::tr("The marker was restored from the journal."));
    KC_TRY(session.adopt(state));
    return session.job().checkOrder(step);
}

} // namespace

Status attach(Session& session, Step step)
{
    Marker& marker = session.marker();
    marker.forget();
    KC_TRY(session.open());
    KC_LET(contents, marker.read());
    if (contents && contents->job != session.job().id) {
        const Phase phase = session.state().phase;
        if (phase == Phase::RolledBack || (phase == Phase::Planned && step != Step::Copy))
            return attachWithoutMarker(session, step);
        return fail(otherJob(session.plan().source, contents->job));
    }
    if (!contents)
        return attachWithoutMarker(session, step);

    session.job().serverIds = session.serverIds();
    KC_TRY(session.adopt(contents->state));
    KC_TRY(session.job().checkOrder(step));
    if (step == Step::Observe || step == Step::Verify)
        return {};
    Result<JobState> state = marker.acquire();
    const bool onlyRemoves =
        step == Step::Purge || (step == Step::Rollback && contents->state.marker <= MarkerState::Dual);
    if (!state && isOutOfMemoryError(state.error()) && onlyRemoves) {
        session.link().close();
        state = marker.acquireWithoutWriting();
    }
    KC_TRY(state);
    KC_TRY(session.adopt(*state));
    return session.job().checkOrder(step);
}

} // namespace kc
