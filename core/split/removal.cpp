#include "core/split/removal.h"

#include "core/base/units.h"
#include "core/journal/journal.h"
#include "core/keys/keylabels.h"
#include "core/split/drift.h"
#include "core/transfer/watch.h"

#include <QObject>

namespace kc {
namespace {

constexpr int MostTries = 3;

// Returns a key that has changed, if any. Otherwise says in `isDone` whether the transaction went through.
Result<std::optional<std::string>> tryChange(Session& session, std::span<const std::string> keys, KeyType type,
                                             const Baseline& digests, const NewName& newName, bool& isDone)
{
    KC_LET(watch, Watch::start(session.link(), keys));
    KC_LET(probes, session.reader().probe(keys, type));
    std::erase_if(probes, [](const KeyProbe& key) { return !key.exists(); });
    if (const auto other = std::ranges::find_if(probes, [&](const KeyProbe& key) { return key.type != type; });
        other != probes.end())
        return other->key;
    KC_LET(found, session.reader().digest(probes));
    KC_LET(time, session.reader().timeMs(keys[0]));
    std::vector<std::string> present;
    Batch renames;
    for (size_t i = 0; i < probes.size(); ++i) {
        const std::string& key = present.emplace_back(probes[i].key);
        const KeyDigest known = digests.of(key);
        if (!known.becomes(found[i], time) && !(known.hasExpiredBy(time) && found[i].hasExpiredBy(time)))
            return key;
        if (newName)
            renames.add({"RENAMENX", key, newName(key)});
    }
    if (!newName) {
        KC_LET(unlinked, watch.unlink(present));
        isDone = unlinked;
        return std::nullopt;
    }
    KC_LET(results, watch.commit(renames));
    isDone = results.has_value();
    if (results && std::ranges::contains(*results, 0))
        return present[static_cast<size_t>(std::ranges::find(*results, 0) - results->begin())];
    return std::nullopt;
}

Status removeOrPark(Session& session, const std::vector<std::string>& keys, KeyType type, const Baseline& digests)
{
    if (session.state().parksParts)
        return setAside(session, keys);
    KC_LET(written, changeIfUnchanged(session, keys, type, digests));
    if (!written)
        return {};
    if (session.options().keep != Side::Source)
        return session.ask(Question::WhichSide,
                           QObject::tr("The part “%1” has been written since the application was sent back to the "
                                       "source, so it was not removed. Stop that writer. Then keep the source, and the "
                                       "parts that are left are parked.")
                               .arg(nameLabel(*written)));
    JobState next = session.state();
    next.parksParts = true;
    KC_TRY(session.commit(next));
    return setAside(session, keys);
}

} // namespace

Result<std::optional<std::string>> changeIfUnchanged(Session& session, std::vector<std::string> keys, KeyType type,
                                                     const Baseline& digests, const NewName& newName)
{
    std::optional<std::string> changed;
    KC_TRY(forEachWatchable(session.link(), std::move(keys), [&](std::span<const std::string> some) -> Status {
        bool isDone = false;
        for (int tries = 0; !changed && !isDone; ++tries) {
            KC_LET(found,
                   tries == MostTries ? std::optional(some[0])
                                      : tryChange(session, some, type, digests, newName, isDone));
            changed = found;
        }
        return {};
    }));
    return changed;
}

Result<JobState> withPartDigests(Session& session)
{
    Baseline digests;
    KC_TRY(session.forEachPage(QObject::tr("Recording the parts"), Session::Pages::All, [&](std::span<PartSet> sets) {
        return session.mover().digestParts(sets, &digests).transform([](const auto&) {});
    }));
    return session.withBaseline(digests);
}

Result<bool> haveAnyPartsMoved(Session& session)
{
    const std::optional<Baseline>& baseline = session.baseline();
    if (!baseline) {
        KC_LET(verdict, session.compare());
        if (!verdict.comparison.isClean())
            return true;
        KC_TRY(withPartDigests(session).and_then(std::bind_front(&Session::commit, &session)));
        return false;
    }
    bool haveMoved = false;
    KC_TRY(session.forEachPage(QObject::tr("Checking the parts"), Session::Pages::All, [&](std::span<PartSet> sets) {
        return havePartsMoved(session, sets, *baseline).transform([&](bool moved) { haveMoved = haveMoved || moved; });
    }));
    return haveMoved;
}

Status removeParts(Session& session)
{
    if (!session.baseline())
        KC_TRY(withPartDigests(session).and_then(std::bind_front(&Session::commit, &session)));
    const Baseline digests = session.baseline().value_or(Baseline());
    int64_t count = 0;
    const auto changeRun = [&](std::span<PartSet> sets) -> Status {
        std::vector<std::string> parts;
        std::vector<std::string> manifests; // last, as the parts are found through them
        std::vector<std::string> drafts;
        for (const PartSet& set : sets) {
            for (const KeyProbe& key : set.keys())
                (key.key == set.manifest.key ? manifests : parts).push_back(key.key);
            if (!allowsDualWrites(session.plan().type))
                drafts.push_back(Mover::draftKey(set.source.key));
            if (!set.strangers.empty())
                session.note(QObject::tr("Keys that this job did not make were left alone."));
        }
        count += std::ssize(parts);
        KC_TRY(removeOrPark(session, parts, session.layout().partType(), digests));
        KC_TRY(removeOrPark(session, manifests, KeyType::Hash, digests));
        return unlinkOwn(session, drafts).transform([](int64_t) {});
    };
    KC_TRY(session.forEachPage(QObject::tr("Removing the parts"), Session::Pages::All, changeRun));
    if (!session.state().parksParts)
        session.note(count == 1 ? QObject::tr("Removed 1 part.")
                                : QObject::tr("Removed %1 parts.").arg(formatCount(count)));
    return {};
}

Result<int64_t> unlinkOwn(Session& session, const std::vector<std::string>& keys)
{
    int64_t removed = 0;
    for (size_t first = 0; first < keys.size(); first += Watch::MostKeys) {
        Calls calls = session.link().calls();
        const size_t count = std::min(Watch::MostKeys, keys.size() - first);
        for (const std::string& key : std::span(keys).subspan(first, count))
            calls.add({"UNLINK", key});
        const auto mode = session.marker().isWritable() ? Link::Mode::Write : Link::Mode::Plain;
        KC_LET(answers, session.link().ask(std::move(calls), mode));
        for (size_t i = 0; i < count; ++i)
            removed += answers.take().integer().value_or(0);
    }
    return removed;
}

Status setAside(Session& session, const std::vector<std::string>& keys)
{
    const std::string purpose = "kept:" + session.job().id.toStdString() + ':' + journal::newToken().substr(0, 6);
    for (const std::string& key : keys) {
        Calls calls = session.link().calls();
        calls.add({"RENAMENX", key, keyBeside(key, purpose)}).toleratingErrors(); // it may have expired
        KC_TRY(session.link().ask(std::move(calls),
                                  session.marker().isWritable() ? Link::Mode::Write : Link::Mode::Plain));
    }
    if (!keys.empty())
        session.note(QObject::tr("The side that was not kept is parked under names like keycleave:*:kept:%1:*. Delete "
                                 "those keys with UNLINK once you have what you need of them.")
                         .arg(session.job().id));
    return {};
}

} // namespace kc
