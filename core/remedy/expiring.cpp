#include "core/remedy/steps.h"

namespace kc::remedy {
namespace {

using journal::KeyNote;

void addExpiry(Calls& calls, std::string_view key, int64_t expiryMs, bool onlyIfNone = false)
{
    if (expiryMs == NoExpiry)
        calls.add({"PERSIST", key});
    else if (onlyIfNone)
        calls.add({"PEXPIREAT", key, std::to_string(expiryMs), "NX"});
    else
        calls.add({"PEXPIREAT", key, std::to_string(expiryMs)});
}

// A WATCH would never hold on a hot key. So the transaction that changes an expiry reads it first, and one that the
// application has just set is put back.
Status change(Workbench& bench, std::span<const KeyNote> changes, bool hasNx, RemedyTally& tally)
{
    std::vector<KeyNote> overtaken;
    Status status;
    const auto isGuarded = [&](size_t i) { return hasNx && changes[i].expiryBefore == NoExpiry; };
    const auto add = [&](Calls& calls, size_t i) {
        const std::string& key = bench.keys()[changes[i].key];
        addExpiry(calls.addFor(key, {"TIME"}).add({"PTTL", key}), key, changes[i].expiryAfter, isGuarded(i));
    };
    const auto take = [&](Answers& answers, size_t i) {
        const std::string& key = bench.keys()[changes[i].key];
        const auto timeMs = static_cast<int64_t>(serverTime(answers.take()) / 1ms);
        const int64_t ttl = answers.take().integer().value_or(NoSuchKey);
        const int64_t found = ttl < 0 ? ttl : timeMs + ttl;
        if (const Reply changed = answers.take(); changed.isError()) {
            status = fail(bench.link().failed(changed, "PEXPIREAT"));
        } else if (found == NoSuchKey) {
            tally.noteGone(key);
        } else if (isSameExpiryButForMigration(found, changes[i].expiryBefore)) {
            ++tally.changed;
        } else {
            tally.noteLeft(key);
            if (!isGuarded(i))
                overtaken.push_back({changes[i].key, changes[i].expiryAfter, found});
        }
    };
    KC_TRY(bench.forEach(changes.size(), Workbench::Access::Change, add, take));
    const auto putBack = [&](Calls& calls, size_t i) {
        addExpiry(calls, bench.keys()[overtaken[i].key], overtaken[i].expiryAfter);
    };
    KC_TRY(bench.forEach(overtaken.size(), Workbench::Access::Change, putBack, [](Answers&, size_t) {}));
    return status;
}

int64_t jitterOf(const RemedyPlan& plan, std::string_view key)
{
    const uint64_t hash = KeyDigest::hashOfElement(KeyType::Set, {key});
    return static_cast<int64_t>(hash % static_cast<uint64_t>(plan.jitterMs.value_or(0) + 1));
}

} // namespace

Status setTtls(Workbench& bench)
{
    const RemedyPlan& plan = bench.plan();
    KC_LET(notes, journal::loadNotes(bench.job()));
    KC_LET(hasNx, bench.offers({"PEXPIREAT", bench.draft(bench.keys()[0]), "1", "NX"}));
    const auto setPage = [&](size_t first, Keys keys, RemedyTally& tally) -> Status {
        KC_LET(probes, bench.reader().probe(keys));
        KC_LET(timeMs, bench.reader().timeMs(keys[0]));
        std::vector<KeyNote> changes;
        for (size_t i = 0; i < keys.size(); ++i) {
            const int64_t expiryMs = probes[i].expiryMs;
            if (!probes[i].exists())
                tally.noteGone(keys[i]);
            else if (isSameExpiryButForMigration(expiryMs, notes[first + i].expiryAfter))
                ++tally.changed;
            else if (expiryMs != NoExpiry && !plan.replacesTtls)
                tally.noteLeft(keys[i]);
            else
                changes.push_back({first + i, expiryMs, timeMs + plan.ttlMs + jitterOf(plan, keys[i])});
        }
        KC_TRY(journal::appendNotes(bench.job().id, changes));
        return change(bench, changes, hasNx, tally);
    };
    KC_TRY(bench.forEachPage(QObject::tr("Setting TTLs"), 4 * Workbench::KeysPerPage, setPage));
    const RemedyTally& tally = bench.state().tally;
    bench.note(QObject::tr("Set the TTL of %1."), tally.changed);
    bench.note(QObject::tr("%1 kept a TTL that the application had set."), tally.left, tally.firstLeft);
    bench.note(QObject::tr("%1 had gone already."), tally.gone, tally.firstGone);
    return {};
}

Status putTtlsBack(Workbench& bench)
{
    KC_LET(notes, journal::loadNotes(bench.job()));
    const auto putPage = [&](size_t first, Keys keys, RemedyTally& tally) -> Status {
        KC_LET(probes, bench.reader().probe(keys));
        KC_LET(timeMs, bench.reader().timeMs(keys[0]));
        std::vector<KeyNote> changes;
        for (size_t i = 0; i < keys.size(); ++i) {
            const KeyNote& note = notes[first + i];
            const bool isOurs = isSameExpiryButForMigration(probes[i].expiryMs, note.expiryAfter);
            // Putting back a time that has passed would delete the key.
            const bool isPast = note.expiryBefore != NoExpiry && note.expiryBefore <= timeMs;
            if (note.isBlank())
                continue;
            if (!probes[i].exists())
                tally.noteGone(keys[i]);
            else if (isOurs && !isPast)
                changes.push_back({note.key, probes[i].expiryMs, note.expiryBefore});
            else if (isSameExpiryButForMigration(probes[i].expiryMs, note.expiryBefore))
                ++tally.changed;
            else
                tally.noteLeft(keys[i]);
        }
        return change(bench, changes, false, tally);
    };
    KC_TRY(bench.forEachPage(QObject::tr("Putting TTLs back"), Workbench::KeysPerPage, putPage));
    const RemedyTally& tally = bench.state().tally;
    bench.note(QObject::tr("Put back the TTL of %1."), tally.changed);
    bench.note(QObject::tr("%1 stayed as found: the application has set another TTL, or the old one has run out."),
               tally.left, tally.firstLeft);
    bench.note(QObject::tr("%1 had expired or been deleted, and cannot be brought back."), tally.gone, tally.firstGone);
    return {};
}

} // namespace kc::remedy
