#include "core/keys/keylabels.h"
#include "core/remedy/steps.h"

namespace kc::remedy {
namespace {

enum class Moved { Yes, Before, Blocked, Missing };

// RENAMENX never overwrites, so a second try cannot harm what the first one moved or what has been made since.
Result<std::vector<Moved>> rename(Workbench& bench, Keys from, Keys to)
{
    std::vector<Moved> outcomes;
    Status status;
    const auto add = [&](Calls& calls, size_t i) { calls.add({"RENAMENX", from[i], to[i]}).add({"EXISTS", to[i]}); };
    const auto take = [&](Answers& answers, size_t) {
        const Reply renamed = answers.take();
        const bool isThere = answers.take().integer() == 1;
        status = status.and_then([&] { return checkRenamed(bench.link(), renamed); });
        if (renamed.isError())
            outcomes.push_back(isThere ? Moved::Before : Moved::Missing);
        else
            outcomes.push_back(renamed.integer() == 1 ? Moved::Yes : Moved::Blocked);
    };
    KC_TRY(bench.forEach(from.size(), Workbench::Access::Change, add, take));
    return status.transform([&] { return outcomes; });
}

} // namespace

Status park(Workbench& bench)
{
    const auto parkPage = [&](size_t, Keys keys, RemedyTally& tally) -> Status {
        KC_LET(outcomes, rename(bench, keys, bench.parked(keys)));
        for (size_t i = 0; i < keys.size(); ++i) {
            if (outcomes[i] == Moved::Missing)
                tally.noteGone(keys[i]);
            else
                ++tally.changed;
        }
        return {};
    };
    KC_TRY(bench.forEachPage(QObject::tr("Parking"), Workbench::KeysPerPage, parkPage));
    const RemedyTally& tally = bench.state().tally;
    if (tally.changed == 1 && bench.keys().size() == 1)
        bench.note(QObject::tr("The key is parked as “%1”.").arg(nameLabel(bench.parked(bench.keys()[0]))));
    else
        bench.note(QObject::tr("Parked %1."), tally.changed);
    bench.note(QObject::tr("%1 had gone already."), tally.gone, tally.firstGone);
    return {};
}

Status unpark(Workbench& bench)
{
    const auto unparkPage = [&](size_t, Keys keys, RemedyTally& tally) -> Status {
        KC_LET(outcomes, rename(bench, bench.parked(keys), keys));
        for (size_t i = 0; i < keys.size(); ++i) {
            if (outcomes[i] == Moved::Missing)
                tally.noteGone(keys[i]);
            else if (outcomes[i] == Moved::Blocked)
                tally.noteLeft(keys[i]);
            else
                ++tally.changed;
        }
        return {};
    };
    KC_TRY(bench.forEachPage(QObject::tr("Putting keys back"), Workbench::KeysPerPage, unparkPage));
    const RemedyTally tally = bench.state().tally;
    bench.note(QObject::tr("In place again: %1."), tally.changed);
    bench.note(QObject::tr("%1 could not be put back: nothing is parked, as after expiry or eviction."), tally.gone,
               tally.firstGone);
    if (tally.left == 0)
        return {};
    KC_TRY(bench.enter(bench.state().stage));
    return fail(Error::Kind::Changed,
                QObject::tr("%1 has been made again since, so it was not put back. Both are kept: the old one is “%2”. "
                            "Rename or delete the new key and undo again, or purge to drop the old one.")
                    .arg(someKeys(tally.left, tally.firstLeft), nameLabel(bench.parked(tally.firstLeft))));
}

Status purgeParked(Workbench& bench)
{
    const auto purgePage = [&](size_t, Keys keys, RemedyTally& tally) {
        return removeOwn(bench, bench.parked(keys)).transform([&](int64_t removed) { tally.changed = removed; });
    };
    return bench.forEachPage(QObject::tr("Freeing memory"), Workbench::KeysPerPage, purgePage);
}

} // namespace kc::remedy
