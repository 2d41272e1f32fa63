#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/split/steps.h"
#include "core/split/survey.h"
#include "core/transfer/watch.h"

#include <QObject>

namespace kc {
namespace {

// In quiet mode a second pass catches up with most writes, and more are in vain until the writers stop.
constexpr int QuietPasses = 2;
constexpr int DualPasses = 6;

// A source that is gone before its time may have been evicted, and then its parts are all that is left of it.
Status checkSourceIsThere(Session& session, const PartSet& set)
{
    if (session.plan().isFamily)
        return {};
    JobState next = session.state();
    if (set.source.exists()) {
        next.sourceExpiryMs = set.source.expiryMs;
        return isSameExpiry(next.sourceExpiryMs, session.state().sourceExpiryMs) ? Status() : session.commit(next);
    }
    KC_LET(time, session.reader().timeMs(set.source.key));
    if (set.keys().empty() || (next.sourceExpiryMs >= 0 && next.sourceExpiryMs <= time))
        return {};
    return fail(Error::Kind::Changed,
                QObject::tr("“%1” no longer exists: it was deleted or evicted. Its parts were kept. Copy again once it "
                            "is back, or roll back to remove them.")
                    .arg(nameLabel(set.source.key)));
}

// A part with a TTL that is being renewed would expire too early, unless the application renews the part as well.
Status finishExpiries(Session& session, std::span<const PartSet> before, Comparison& amount)
{
    std::vector<std::string> sources;
    for (const PartSet& set : before)
        sources.push_back(set.source.key);
    KC_LET(after, session.catalog().list(sources));
    std::vector<PartSet> steady;
    for (size_t i = 0; i < after.size(); ++i) {
        amount.elements += after[i].source.length;
        amount.parts += after[i].partCount();
        if (session.plan().dualWrites || isSameExpiry(before[i].source.expiryMs, after[i].source.expiryMs))
            steady.push_back(std::move(after[i]));
        else
            ++amount.differences;
    }
    return session.expiries().copyToParts(steady);
}

// Says whether the parts were equal to the source at its end.
Result<bool> copyOnce(Session& session, int pass, Comparison& amount)
{
    std::optional<Watch> watch;
    if (!session.plan().isFamily) {
        KC_LET(started, Watch::start(session.link(), {&session.plan().source, 1}));
        watch = std::move(started);
    }
    bool hasChanged = false;
    amount = {};
    const QString activity = pass == 0 ? QObject::tr("Copying") : QObject::tr("Catching up with writes");
    const auto copyPage = [&](std::span<PartSet> sets) -> Status {
        for (const PartSet& set : sets)
            KC_TRY(checkSourceIsThere(session, set));
        if (!session.plan().dualWrites)
            KC_TRY(session.expiries().holdParts(sets));
        KC_LET(changed, session.mover().copyToParts(sets));
        hasChanged = hasChanged || changed;
        return finishExpiries(session, sets, amount);
    };
    KC_TRY(session.forEachPage(activity, Session::Pages::Usable, copyPage));
    if (watch) {
        KC_LET(held, watch->held());
        if (held || !session.plan().dualWrites)
            return held;
    }
    return !hasChanged && amount.isClean();
}

} // namespace

QString amountText(const SplitPlan& plan, const Comparison& comparison)
{
    const QString amount = plan.type == KeyType::String
        ? formatBytes(comparison.elements)
        : lengthWithUnit({.length = comparison.elements, .type = plan.type});
    return comparison.parts == 1 ? QObject::tr("%1 in 1 part").arg(amount)
                                 : QObject::tr("%1 in %2 parts").arg(amount, formatCount(comparison.parts));
}

Status runCopy(Session& session)
{
    const SplitPlan& plan = session.plan();
    KC_TRY(session.guard().awaitOffPeak());
    if (plan.isFamily)
        KC_TRY(session.link().write(std::move(session.link().calls().add({"SADD", FamiliesKey, plan.source}))));
    if (session.state().phase != Phase::Copying)
        KC_TRY(session.setPhase(Phase::Copying));
    if (plan.dualWrites && session.state().marker == MarkerState::None)
        KC_TRY(session.move(session.state(), MarkerState::Dual));
    KC_TRY(session.waitOut());

    Comparison amount;
    bool isEqual = false;
    for (int pass = 0; !isEqual && pass < (plan.dualWrites ? DualPasses : QuietPasses); ++pass) {
        KC_LET(ended, copyOnce(session, pass, amount));
        isEqual = ended;
    }
    KC_TRY(session.setPhase(Phase::Copied));
    session.note(QObject::tr("Copied %1.").arg(amountText(plan, amount)));
    if (!isEqual && plan.dualWrites)
        return fail(Error::Kind::Changed,
                    QObject::tr("Every pass finds new differences, so some writer is not writing both the source and "
                                "the parts. Have it follow the marker, then copy again."));
    if (!isEqual)
        session.note(
            QObject::tr("The source is still being written. Stop its writers, then copy again before you switch."));
    return {};
}

} // namespace kc
