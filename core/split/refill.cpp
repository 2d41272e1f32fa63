#include "core/split/refill.h"

#include "core/base/units.h"
#include "core/split/removal.h"
#include "core/transfer/family.h"

#include <QObject>

namespace kc {
namespace {

using Names = absl::flat_hash_set<std::string>;

Status refillSet(Session& session, PartSet& set, const KeyProbe& from, const Names& gone)
{
    Mover::Labels labels;
    std::vector<std::string> begun;
    for (size_t i = 0; i < set.parts.size(); ++i) {
        if (!gone.contains(set.parts[i].key))
            continue;
        labels.insert(set.labels[i]);
        if (set.parts[i].exists())
            begun.push_back(set.parts[i].key);
        set.parts[i] = {set.parts[i].key};
    }
    if (!from.exists() || (labels.empty() && !gone.contains(set.manifest.key)))
        return {};
    // Appending again would double what is there, and the application may have written some of it.
    if (const KeyType type = session.layout().partType(); type == KeyType::List || type == KeyType::String)
        KC_TRY(setAside(session, begun));

    KC_LET(time, session.reader().timeMs(set.source.key));
    const int64_t expiry = set.partCount() > 0 ? session.expiries().logicalExpiry(set) : from.expiryMs;
    std::vector<Expiries::Change> expiries;
    for (const std::string& label : labels) {
        const int64_t ownTtl = session.layout().ownTtlMs(label);
        const bool hasOwnTtl = ownTtl != NoExpiry && session.state().marker == MarkerState::Done;
        expiries.push_back({session.layout().partKey(set.source.key, label), hasOwnTtl ? time + ownTtl : expiry});
    }
    if (gone.contains(set.manifest.key)) {
        set.claimed.clear();
        KC_TRY(session.mover().rebuildManifest(set, from));
        expiries.push_back({set.manifest.key, expiry});
    }
    if (!labels.empty())
        KC_TRY(session.mover().refill(set, from, labels));
    return session.expiries().apply(expiries);
}

Status setRefilling(Session& session, std::vector<std::string> parts)
{
    JobState next = session.state();
    next.refilling = std::move(parts);
    return session.commit(next);
}

} // namespace

Result<std::vector<KeyProbe>> parkedCopies(Session& session, std::span<const PartSet> sets)
{
    std::vector<std::string> keys;
    for (const PartSet& set : sets)
        keys.push_back(parkedKey(set.source.key, session.job().id));
    return session.reader().probe(keys, session.plan().type);
}

Status refill(Session& session, const std::vector<std::string>& parts)
{
    KC_TRY(setRefilling(session, parts));
    return finishRefill(session);
}

Status finishRefill(Session& session)
{
    const Names gone(session.state().refilling.begin(), session.state().refilling.end());
    if (gone.empty())
        return {};
    const auto refillPage = [&](std::span<PartSet> sets) -> Status {
        KC_LET(parked, parkedCopies(session, sets));
        for (size_t i = 0; i < sets.size(); ++i)
            KC_TRY(refillSet(session, sets[i], parked[i].exists() ? parked[i] : sets[i].source, gone));
        return {};
    };
    KC_TRY(session.forEachPage(QObject::tr("Restoring parts"), Session::Pages::UsableOrParked, refillPage));
    session.note(QObject::tr("Restored %1 from the source.").arg(formatKeyCount(std::ssize(gone))));
    return setRefilling(session, {});
}

} // namespace kc
