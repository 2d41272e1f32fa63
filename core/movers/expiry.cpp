#include "core/movers/expiry.h"

#include "core/keys/keylabels.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t KeysPerCall = 100;
constexpr int MostTries = 5;
// The application gives a part that it has just made its TTL in a second step.
constexpr auto Grace = 40ms;

} // namespace

QString expiryText(int64_t expiryMs)
{
    if (expiryMs < 0)
        return QObject::tr("no TTL");
    return QObject::tr("expires %1").arg(QDateTime::fromMSecsSinceEpoch(expiryMs, Qt::UTC).toString(Qt::ISODateWithMs));
}

std::vector<std::string> Expiries::followers(const PartSet& set) const
{
    std::vector<std::string> keys;
    for (size_t i = 0; i < set.parts.size(); ++i) {
        if (set.parts[i].exists() && !(m_ownTtlsRun && m_layout.ownTtlMs(set.labels[i]) != NoExpiry))
            keys.push_back(set.parts[i].key);
    }
    if (set.manifest.exists())
        keys.push_back(set.manifest.key);
    return keys;
}

// Each part is read in one transaction with its source, or a renewal between the two would look like a gap.
Result<std::vector<Expiries::Change>> Expiries::gaps(std::span<const PartSet> sets)
{
    std::vector<Change> found;
    std::vector<std::string> keys;
    std::vector<size_t> sourceAt;
    const auto look = [&]() -> Status {
        const auto mode = m_layout.plan().dualWrites ? Link::Mode::Atomic : Link::Mode::Plain;
        KC_LET(times, m_reader.expiries(keys, mode));
        for (size_t i = 0; i < keys.size(); ++i) {
            if (const int64_t wanted = times[sourceAt[i]];
                wanted != NoSuchKey && times[i] != NoSuchKey && !isSameExpiry(wanted, times[i]))
                found.push_back({keys[i], wanted, times[i]});
        }
        keys.clear();
        sourceAt.clear();
        return {};
    };
    for (const PartSet& set : sets) {
        for (std::string& part : followers(set)) {
            if (keys.empty() || keys[sourceAt.back()] != set.source.key) {
                sourceAt.push_back(keys.size());
                keys.push_back(set.source.key);
            }
            sourceAt.push_back(sourceAt.back());
            keys.push_back(std::move(part));
            if (keys.size() >= KeysPerCall)
                KC_TRY(look());
        }
    }
    KC_TRY(look());
    return found;
}

Status Expiries::apply(std::span<const Change> changes)
{
    Link& link = m_reader.link();
    for (size_t first = 0; first < changes.size(); first += KeysPerCall) {
        Calls calls = link.calls();
        for (const Change& change : changes.subspan(first, std::min(KeysPerCall, changes.size() - first))) {
            if (change.wantedMs == NoExpiry)
                calls.add({"PERSIST", change.key});
            else
                calls.add({"PEXPIREAT", change.key, std::to_string(change.wantedMs)});
        }
        KC_TRY(link.write(std::move(calls)));
    }
    return link.settle();
}

Status Expiries::compare(std::span<const PartSet> sets, Comparison& comparison)
{
    KC_LET(lasting, gaps(sets));
    if (m_reader.link().deployment().isCluster())
        std::erase_if(lasting,
                      [](const Change& gap) { return isSameExpiryButForMigration(gap.wantedMs, gap.foundMs); });
    for (int tries = 1; tries < MostTries && m_layout.plan().dualWrites && !lasting.empty(); ++tries) {
        KC_TRY(m_reader.link().rest(Grace));
        KC_LET(again, gaps(sets));
        absl::flat_hash_set<std::string> keys;
        for (const Change& gap : again)
            keys.insert(gap.key);
        std::erase_if(lasting, [&](const Change& gap) { return !keys.contains(gap.key); });
    }
    for (const Change& gap : lasting)
        comparison.add({nameLabel(gap.key), QObject::tr("(TTL)"), expiryText(gap.wantedMs), expiryText(gap.foundMs)});
    return {};
}

Status Expiries::copyToParts(std::span<const PartSet> sets)
{
    for (int tries = 0; tries < MostTries; ++tries) {
        KC_LET(found, gaps(sets));
        if (found.empty())
            break;
        KC_TRY(apply(found));
    }
    return {};
}

Status Expiries::holdParts(std::span<const PartSet> sets)
{
    std::vector<Change> changes;
    for (const PartSet& set : sets) {
        for (const KeyProbe& key : set.keys()) {
            if (key.expiryMs != NoExpiry && set.source.exists())
                changes.push_back({key.key, NoExpiry});
        }
    }
    return apply(changes);
}

// A part without a TTL, beside parts that have one, was made by a writer that died before it could give it one.
int64_t Expiries::logicalExpiry(const PartSet& set) const
{
    int64_t expiry = NoSuchKey;
    for (size_t i = 0; i < set.parts.size(); ++i) {
        if (m_layout.ownTtlMs(set.labels[i]) == NoExpiry)
            expiry = std::max(expiry, set.parts[i].expiryMs);
    }
    return expiry == NoSuchKey ? std::max(set.source.expiryMs, NoExpiry) : expiry;
}

// What we set may be older than a renewal that came in between, so it ends only on a reading in which they agree.
Status Expiries::copyToSource(const PartSet& set)
{
    PartSet current = set;
    std::vector<std::string> keys;
    for (const KeyProbe& part : set.parts)
        keys.push_back(part.key);
    keys.push_back(set.source.key);
    for (int tries = 0; tries < 10 * MostTries; ++tries) {
        for (size_t first = 0; first < keys.size(); first += KeysPerCall) {
            KC_LET(times,
                   m_reader.expiries(std::span(keys).subspan(first, std::min(KeysPerCall, keys.size() - first))));
            for (size_t i = first; i < first + times.size(); ++i)
                (i < set.parts.size() ? current.parts[i] : current.source).expiryMs = times[i - first];
        }
        const Change change{set.source.key, logicalExpiry(current)};
        if (current.source.expiryMs == NoSuchKey || isSameExpiry(change.wantedMs, current.source.expiryMs))
            return {};
        KC_TRY(apply({&change, 1}));
    }
    return fail(Error::Kind::Unavailable, QObject::tr("The key's TTL is renewed faster than it can be copied."));
}

Status Expiries::startOwnTtls(std::span<const PartSet> sets, Baseline* baseline)
{
    if (sets.empty())
        return {};
    KC_LET(time, m_reader.timeMs(sets[0].source.key));
    std::vector<Change> changes;
    for (const PartSet& set : sets) {
        for (size_t i = 0; i < set.parts.size(); ++i) {
            if (const int64_t ttl = m_layout.ownTtlMs(set.labels[i]); ttl != NoExpiry && set.parts[i].exists())
                changes.push_back({set.parts[i].key, time + ttl});
        }
    }
    for (const Change& change : changes) {
        if (KeyDigest digest = baseline ? baseline->of(change.key) : KeyDigest(); digest.exists()) {
            digest.expiryMs = change.wantedMs;
            baseline->set(change.key, digest);
        }
    }
    return apply(changes);
}

} // namespace kc
