#include "core/split/drift.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/split/refill.h"
#include "core/split/steps.h"
#include "core/transfer/family.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t MostNamed = 5;

// Without digests, as on a colleague's computer, the source itself says which parts there should be.
Result<std::vector<std::string>> vanishedFrom(Session& session, const PartSet& set, const KeyProbe& source,
                                              int64_t timeMs)
{
    if (const std::optional<Baseline>& baseline = session.baseline())
        return vanishedParts(set, *baseline, timeMs);
    if (!session.layout().isFixed() && !set.manifest.exists())
        return std::vector{set.manifest.key};
    Mover::Labels needed;
    const auto note = [&](size_t, const std::string& label, const Element&) { needed.insert(label); };
    if (set.partCount() < std::ssize(set.parts))
        KC_TRY(session.mover().cut({&source, 1}, note, [] { return Status(); }));
    std::vector<std::string> gone;
    for (size_t i = 0; i < set.parts.size(); ++i) {
        if (!set.parts[i].exists() && needed.contains(set.labels[i])
            && session.layout().ownTtlMs(set.labels[i]) == NoExpiry)
            gone.push_back(set.parts[i].key);
    }
    return gone;
}

// For a source that has changed, or of which no digest is known.
Status judge(Session& session, PartSet& set, bool isRetired, Drift& drift, Comparison& differences)
{
    KC_LET(verdict, session.mover().compareAtRest({&set, 1}, nullptr));
    KC_TRY(session.expiries().compare({&set, 1}, verdict.comparison));
    if (verdict.comparison.isClean() && !isRetired)
        return {};
    differences.merge(verdict.comparison);
    // What an old writer makes after the source was parked is only a fragment, whatever the parts have done.
    const std::optional<Baseline>& baseline = session.baseline();
    KC_LET(haveMoved, isRetired || !baseline ? Result<bool>(true) : havePartsMoved(session, {&set, 1}, *baseline));
    (haveMoved ? drift.conflicts : drift.movedAlone).push_back(set.source.key);
    return {};
}

} // namespace

std::vector<std::string> vanishedParts(const PartSet& set, const Baseline& baseline, int64_t timeMs)
{
    std::vector<std::string> gone;
    const auto check = [&](const KeyProbe& part) {
        if (!part.exists() && !baseline.of(part.key).becomes({}, timeMs))
            gone.push_back(part.key);
    };
    std::ranges::for_each(set.parts, check);
    if (!set.manifest.key.empty())
        check(set.manifest);
    return gone;
}

Result<bool> havePartsMoved(Session& session, std::span<const PartSet> sets, const Baseline& baseline)
{
    Baseline current;
    KC_TRY(session.mover().digestParts(sets, &current));
    KC_LET(time, session.reader().timeMs(session.marker().key()));
    const auto hasMoved = [&](const KeyProbe& part) {
        return !baseline.of(part.key).becomes(current.of(part.key), time);
    };
    return std::ranges::any_of(sets, [&](const PartSet& set) {
        return baseline.hadPartsMoved(set.source.key) || std::ranges::any_of(set.parts, hasMoved)
            || (!session.layout().isFixed() && hasMoved(set.manifest));
    });
}

Result<Drift> assessDrift(Session& session)
{
    Drift drift{.vanished = session.state().refilling};
    Comparison differences;
    const QString activity = QObject::tr("Checking which side has been written");
    const auto assessPage = [&](std::span<PartSet> sets) -> Status {
        KC_LET(digests, session.mover().digestSources(sets));
        KC_LET(parked, parkedCopies(session, sets));
        KC_LET(time, session.reader().timeMs(session.marker().key()));
        const std::optional<Baseline>& baseline = session.baseline();
        for (size_t i = 0; i < sets.size(); ++i) {
            const KeyProbe& source = sets[i].source;
            drift.sources.set(source.key, digests[i]);
            const bool isRetired = parked[i].exists() || session.state().phase >= Phase::Retired;
            if (source.exists() && (isRetired || !baseline || !baseline->of(source.key).becomes(digests[i], time))) {
                KC_TRY(judge(session, sets[i], isRetired, drift, differences));
            } else if (source.exists() || parked[i].exists()) {
                KC_LET(gone, vanishedFrom(session, sets[i], source.exists() ? source : parked[i], time));
                drift.vanished.insert(drift.vanished.end(), gone.begin(), gone.end());
            }
        }
        return {};
    };
    KC_TRY(session.forEachPage(activity, Session::Pages::UsableOrParked, assessPage));
    if (!differences.isClean())
        session.report().comparison = differences;
    return drift;
}

Status checkSourceAtRest(Session& session, const Drift& drift)
{
    const auto& written = drift.conflicts.empty() ? drift.movedAlone : drift.conflicts;
    if (written.empty())
        return {};
    const QString name = nameLabel(written[0]);
    if (!session.baseline() && session.state().phase < Phase::Retired)
        return fail(Error::Kind::Changed,
                    QObject::tr("“%1” differs from its parts, and this computer lacks the digests that tell which side "
                                "has been written. Import a fresh export from the one that switched.")
                        .arg(name));
    return fail(Error::Kind::Changed,
                QObject::tr("“%1” has changed since the switch, so an old writer is still running. Nothing was "
                            "removed. Stop that writer, then roll back.")
                    .arg(name));
}

QString vanishedText(const std::vector<std::string>& parts)
{
    QStringList names;
    for (const std::string& part : std::span(parts).first(std::min(parts.size(), MostNamed)))
        names << u'“' + nameLabel(part) + u'”';
    if (parts.size() > MostNamed)
        names << QObject::tr("%1 more").arg(formatCount(static_cast<int64_t>(parts.size() - MostNamed)));
    return QObject::tr("Parts have vanished, and may have been evicted: %1.").arg(names.join(", "));
}

namespace {

// Says whether parts were restored.
Result<bool> settleVanished(Session& session, const std::vector<std::string>& parts)
{
    if (parts.empty())
        return false;
    const std::optional<bool> restores = session.options().restoreVanished;
    if (!restores)
        return session.ask(
            Question::VanishedParts,
            vanishedText(parts)
                + QObject::tr(" They can be restored from the source, unless the application emptied them."));
    if (!*restores) {
        if (std::optional<Baseline> baseline = session.baseline();
            baseline && session.state().marker == MarkerState::Done) {
            for (const std::string& part : parts)
                baseline->set(part, {});
            KC_TRY(session.withBaseline(*baseline).and_then(std::bind_front(&Session::commit, &session)));
        }
        return false;
    }
    KC_TRY(refill(session, parts));
    return true;
}

} // namespace

Result<Drift> assessWithAllParts(Session& session)
{
    KC_TRY(finishRefill(session));
    // A restored manifest can list parts that have vanished too.
    for (int tries = 0;; ++tries) {
        KC_LET(drift, assessDrift(session));
        KC_LET(restored, settleVanished(session, drift.vanished));
        if (!restored || tries == 1)
            return std::move(drift);
    }
}

Status checkAllPartsAreThere(Session& session)
{
    KC_TRY(finishRefill(session));
    std::vector<std::string> vanished;
    const auto checkPage = [&](std::span<PartSet> sets) -> Status {
        KC_LET(time, session.reader().timeMs(session.marker().key()));
        for (const PartSet& set : sets) {
            const std::optional<Baseline>& baseline = session.baseline();
            if (baseline && set.source.exists()
                && !std::ranges::binary_search(session.state().keptSources, set.source.key))
                std::ranges::move(vanishedParts(set, *baseline, time), std::back_inserter(vanished));
        }
        return {};
    };
    KC_TRY(session.forEachPage(QObject::tr("Checking the parts"), Session::Pages::All, checkPage));
    KC_TRY(settleVanished(session, vanished));
    return {};
}

Result<bool> compareWithAllParts(Session& session)
{
    KC_TRY(finishRefill(session));
    KC_LET(verdict, session.compare());
    KC_LET(restored, session.options().keep ? false : settleVanished(session, verdict.absentParts));
    if (!restored)
        return verdict.comparison.isClean();
    KC_LET(again, session.compare());
    return again.comparison.isClean();
}

} // namespace kc
