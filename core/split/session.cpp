#include "core/split/session.h"

#include "core/base/units.h"
#include "core/journal/journal.h"
#include "core/transfer/family.h"

#include <QObject>

#include <ranges>

namespace kc {
namespace {

// The application has been writing the parts alone since it saw “done”, and the digests would hide that.
Status recordBothSides(Mover& mover, std::span<const PartSet> sets, Baseline& baseline)
{
    KC_LET(digests, mover.digestBoth(sets, &baseline));
    for (const auto& [set, source, parts] : std::views::zip(sets, digests.sources, digests.parts)) {
        const auto hasOtherExpiry = [&](const KeyDigest& part) {
            return part.exists() && !isSameExpiryButForMigration(part.expiryMs, source.expiryMs);
        };
        if (!source.holdsSameAsAll(parts) || std::ranges::any_of(parts, hasOtherExpiry))
            baseline.notePartsMoved(set.source.key);
    }
    return {};
}

} // namespace

Session::Session(StepReport& report, const Endpoint& endpoint, const StepOptions& options, JobControl& control,
                 Guarded<SplitProgress>& progress)
    : Site(endpoint, report.job.plan, options.pace, control, progress)
    , m_report(report)
    , m_options(options)
    , m_guard(link(), report.job.limits, options.pausesOnAlarm)
    , m_marker(link(), markerKey(plan()), report.job.id)
{
    link().hooks() = hooksFor(m_guard, m_marker);
}

std::string Session::recordKey() const
{
    return keyBeside(plan().source, "made:" + m_report.job.id.toStdString());
}

void Session::note(const QString& evidence)
{
    if (!m_report.evidence.contains(evidence))
        m_report.evidence << evidence;
}

std::unexpected<Error> Session::ask(Question question, const QString& text)
{
    m_report.question = question;
    return fail(Error::Kind::NeedsConsent, text);
}

Result<std::vector<std::string>> Session::sources(bool withParked)
{
    if (!plan().isFamily)
        return std::vector{plan().source};
    KC_LET(scan, scanFamily(link(), layout(), withParked ? job().id : QString()));
    return std::move(scan.sources);
}

Status Session::handlePage(std::span<const std::string> sources, Pages pages, const OnPage& onPage)
{
    KC_LET(sets, catalog().list(sources));
    FamilyCounts& counts = m_report.keys;
    const size_t skipped = std::erase_if(sets, [&](const PartSet& set) {
        return plan().isFamily && set.source.exists() && set.source.type != plan().type && set.keys().empty();
    });
    for (PartSet& set : sets) {
        if (pages != Pages::All)
            KC_TRY(checkUsable(set));
        else if (set.source.exists() && set.source.type != plan().type)
            set.source = {set.source.key};
    }
    KC_TRY(onPage(sets));
    counts.done += std::ssize(sets);
    counts.skipped += static_cast<int64_t>(skipped);
    return {};
}

Status Session::forEachPage(const QString& activity, Pages pages, const OnPage& onPage)
{
    KC_LET(all, sources(pages == Pages::UsableOrParked && state().marker == MarkerState::Done));
    KC_TRY(reader().prepare(m_marker.key(), plan().database));
    meter().setActivity(activity);
    if (!plan().isFamily)
        return handlePage(all, pages, onPage).transform([&] { m_report.keys = {}; });

    meter().countKeys(std::ssize(all));
    m_report.keys = {};
    std::optional<Error> firstFailure;
    const auto isKeysFault = [](const Status& status) {
        return !status && status.error().kind == Error::Kind::Changed;
    };
    for (std::span<const std::string> rest = all; !rest.empty();) {
        const auto page = rest.first(std::min(rest.size(), sourcesPerPage()));
        rest = rest.subspan(page.size());
        Status status = handlePage(page, pages, onPage);
        for (size_t i = 0; i < page.size() && isKeysFault(status); ++i) {
            if (Status alone = handlePage(page.subspan(i, 1), pages, onPage); isKeysFault(alone)) {
                ++m_report.keys.failed;
                firstFailure = firstFailure.value_or(alone.error());
            } else if (!alone || i + 1 == page.size()) {
                status = std::move(alone);
            }
        }
        if (!isKeysFault(status))
            KC_TRY(status);
        meter().addKeys(std::ssize(page));
        meter().set(&SplitProgress::keys, m_report.keys);
    }
    if (firstFailure)
        return fail(
            Error::Kind::Changed,
            QObject::tr("%1 failed. The first: %2").arg(formatKeyCount(m_report.keys.failed), firstFailure->message));
    return {};
}

Result<Verdict> Session::compare(Baseline* baseline)
{
    const bool isLive = plan().dualWrites && state().marker != MarkerState::None && state().marker != MarkerState::Done;
    Verdict all;
    const auto comparePage = [&](std::span<PartSet> sets) -> Status {
        KC_LET(verdict, isLive ? mover().compareLive(sets) : mover().compareAtRest(sets, baseline));
        KC_TRY(expiries().compare(sets, verdict.comparison));
        all.comparison.merge(verdict.comparison);
        std::ranges::move(verdict.absentParts, std::back_inserter(all.absentParts));
        return {};
    };
    KC_TRY(forEachPage(QObject::tr("Comparing"), Pages::Usable, comparePage));
    m_report.comparison = all.comparison;
    return all;
}

Status Session::adopt(JobState state)
{
    JobRecord& record = job();
    // A verify writes nothing to the server, so only the journal knows of it.
    if (state.phase == Phase::Copied && record.state.phase == Phase::Verified)
        state.phase = Phase::Verified;
    const bool keepsRecord = layout().isFixed() && !plan().isFamily && !plan().dualWrites && state.switchedAtMs == 0;
    catalog().setRecordKey(keepsRecord ? recordKey() : std::string());
    expiries().setOwnTtlsRunning(state.switchedAtMs != 0 && (state.marker == MarkerState::Done || !plan().dualWrites));
    if (std::exchange(record.state, state) == state || !m_keepsJournal)
        return {};
    KC_TRY(journal::save(record));
    journal::dropOldBaselines(record);
    return {};
}

// The journal has said since the step began what is being attempted. Whether it happened, only the marker can say.
Status Session::commit(const JobState& state)
{
    KC_TRY(journal::save(job()));
    KC_TRY(m_marker.write(state));

    return adopt(state);
}

Status Session::setPhase(Phase phase)
{
    JobState next = state();
    next.phase = phase;
    return commit(next);
}

Result<JobState> Session::withBaseline(const Baseline& baseline)
{
    JobState next = state();
    next.baseline = journal::newToken();
    KC_TRY(journal::saveBaseline(job().id, next.baseline, baseline));
    return next;
}

const std::optional<Baseline>& Session::baseline()
{
    if (std::exchange(m_baselineName, state().baseline) != state().baseline)
        m_baseline = journal::loadBaseline(job());
    return m_baseline;
}

Status Session::move(JobState state, MarkerState to)
{
    state.marker = to;
    state.hasReachedDone = false;
    state.isWaitedOut = false;
    KC_TRY(commit(state));
    return waitOut();
}

Status Session::waitOut()
{
    if (state().isWaitedOut)
        return {};
    KC_TRY(m_marker.awaitReplicas(slotOf(m_marker.key())));
    const Seconds wait = waitOutTime(plan());
    meter().setActivity(QObject::tr("Waiting %1 for the application to see that the marker says “%2”")
                            .arg(formatDuration(wait), fromUtf8(markerName(state().marker))));
    KC_TRY(link().rest(wait));
    if (state().marker == MarkerState::Done && !state().hasReachedDone)
        return reachDone();
    JobState next = state();
    next.isWaitedOut = true;
    return commit(next);
}

// From here on the sides move apart. A quiet switch has taken their digests already, while nobody wrote.
Status Session::reachDone()
{
    const bool takesDigests = plan().dualWrites;
    const bool hasOwnTtls =
        std::ranges::any_of(plan().groups, [](const Group& group) { return group.ttlMs != NoExpiry; });
    std::optional<Baseline> digests = takesDigests ? Baseline() : baseline();
    const auto recordPage = [&](std::span<PartSet> sets) -> Status {
        if (takesDigests)
            KC_TRY(recordBothSides(mover(), sets, *digests));
        return hasOwnTtls ? expiries().startOwnTtls(sets, digests ? &*digests : nullptr) : Status();
    };
    if (takesDigests || hasOwnTtls)
        KC_TRY(forEachPage(QObject::tr("Recording both sides"), Pages::All, recordPage));
    KC_LET(next, digests && (takesDigests || hasOwnTtls) ? withBaseline(*digests) : state());
    next.isWaitedOut = next.hasReachedDone = true;
    return commit(next);
}

} // namespace kc
