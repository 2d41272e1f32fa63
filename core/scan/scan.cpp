#include "core/scan/scan.h"

#include "core/base/units.h"
#include "core/scan/keycursor.h"
#include "core/scan/keywalk.h"

#include <QObject>

namespace kc {
namespace {

using Phase = ScanProgress::Phase;

// Enough keys in hand to keep the server fed, and few enough that they are still in its cache when we ask.
constexpr size_t KeysInHand = 1000;
constexpr int64_t MostKeysReserved = 20'000'000;

} // namespace

Scan::Scan(Endpoint endpoint, ScanOptions options)
    : m_endpoint(std::move(endpoint))
    , m_options(std::move(options))
{
}

void Scan::run(JobControl& control)
{
    const TimePoint start = now();
    const Status status = runPhases(control);
    m_progress.update([&](ScanProgress& progress) {
        if (!status)
            progress.error = status.error();
        if (m_deniedKeys > 0)
            progress.gaps << QObject::tr("The server refused to measure %1. They are listed without a size.")
                                 .arg(formatKeyCount(m_deniedKeys));
        progress.phase = Phase::Ended;
        progress.elapsed = since(start);
        progress.waitReason.clear();
    });
}

Status Scan::runPhases(JobControl& control)
{
    const auto onReason = [this](const QString& reason) {
        m_progress.update([&](ScanProgress& progress) { progress.waitReason = reason; });
    };
    KC_LET(session, ReadSession::open(m_endpoint, m_options.pace, control, onReason));
    KC_TRY(checkFeatures(*session));

    std::map<int, DatabaseSize> databases = session->server().databases;
    if (const auto chosen = m_endpoint.database)
        databases = {{*chosen, databases[*chosen]}};
    int64_t expected = 0;
    for (const auto& [database, size] : databases)
        expected += size.keys;
    if (m_options.match.empty())
        m_ledger->access().reserve(static_cast<size_t>(std::clamp<int64_t>(expected, 0, MostKeysReserved)));

    beginPhase(Phase::Sizing, expected);
    for (const auto& [database, size] : databases) {
        Status selected = database > MaxDatabase
            ? fail(Error::Kind::Denied, QObject::tr("Databases above %1 are not scanned.").arg(MaxDatabase))
            : session->select(database);
        if (selected)
            KC_TRY(sizeDatabase(*session, database, size.keys));
        else if (selected.error().kind == Error::Kind::Denied)
            m_progress.update([&](ScanProgress& progress) { progress.gaps << selected.error().message; });
        else
            return selected;
    }

    KC_TRY(session->refreshServerState());
    m_progress.update([&](ScanProgress& progress) {
        progress.server = session->server();
        if (progress.gaps.isEmpty())
            progress.coverage = 1;
    });
    return m_options.plan == ScanPlan::SizesFirst ? fillInDetails(*session) : Status();
}

Status Scan::checkFeatures(const ReadSession& session)
{
    const Features& features = session.features();
    const ServerState& server = session.server();
    if (!features.memoryUsage && !features.noTouch && server.evictsByUse() && !m_options.mayRefreshKeys)
        return fail(
            Error::Kind::NeedsConsent,
            QObject::tr("MEMORY USAGE is not available, so the scan must ask every key for its length. On this "
                        "server that makes every key look recently used, and %1 would then evict the wrong ones "
                        "for a while.")
                .arg(server.evictionPolicy));

    m_progress.update([&](ScanProgress& progress) {
        progress.server = server;
        progress.wholeServer = !m_endpoint.database && m_options.match.empty();
        if (!features.memoryUsage)
            progress.notes << QObject::tr("MEMORY USAGE is not available. Big keys are found by their length: sizes of "
                                          "strings are modelled, and those of collections unknown.");
        if (server.isClusterNode)
            progress.gaps << QObject::tr("This is one node of a cluster. The keys of the other nodes are not scanned.");
    });
    return {};
}

Status Scan::sizeDatabase(ReadSession& session, int database, int64_t keys)
{
    const auto depth = m_options.plan == ScanPlan::OnePass ? KeyProber::Depth::Everything : KeyProber::Depth::Suspects;
    const bool isOneTable = !session.server().runId.empty() && !session.server().isClusterNode;
    std::vector<Probe> doubtful;
    KeyProber prober(session.features(), m_options.thresholds, session.model(), {depth}, [&](std::span<Probe> probes) {
        record(database, probes);
        for (const Probe& probe : probes) {
            // Its length does not settle whether it is big, and a sample must not.
            if (probe.finished && !probe.facts.gone && probe.facts.accuracy == Accuracy::Sampled
                && isCollection(probe.facts.type) && probe.facts.length > 0
                && m_options.thresholds.severityByLength(probe.facts) == Severity::None)
                doubtful.push_back(probe);
        }
    });
    KeyCursor cursor(
        m_options.match, isOneTable ? std::optional(keys) : std::nullopt,
        [&](std::string_view name) { prober.add({.name = std::string(name)}); },
        [this](int64_t passedOver) { advance(passedOver); });

    Pipeline& pipeline = session.pipeline();
    KC_TRY(pipeline.run([&] {
        if (cursor.isReady() && prober.waiting() < KeysInHand)
            return std::optional(cursor.nextRequest(pipeline.slice()));
        return prober.nextRequest(pipeline.slice());
    }));
    return walkDoubtfulKeys(session, doubtful);
}

Status Scan::walkDoubtfulKeys(ReadSession& session, const std::vector<Probe>& doubtful)
{
    for (const Probe& probe : doubtful) {
        const Result<KeyFacts> walked = walkKey(session.pipeline(), session.model(), probe.name, probe.facts);
        if (walked && probe.id)
            m_ledger->access().setFacts(*probe.id, *walked);
        else if (!walked && !session.connection().isOpen())
            return fail(walked.error());
        KC_TRY(session.connection().control().checkStop());
    }
    return {};
}

Status Scan::fillInDetails(ReadSession& session)
{
    const KeyId count = m_ledger->access().keys().size();
    beginPhase(Phase::Details, count);

    // The keys of one database lie together, so each round of this loop serves one of them.
    for (KeyId next = 0; next < count;) {
        const int database = m_ledger->access().keys().database(next);
        KC_TRY(session.select(database));
        const auto size = session.server().databases.find(database);
        const bool nothingExpires = size != session.server().databases.end() && size->second.expiring == 0;
        KeyProber prober(session.features(), m_options.thresholds, session.model(),
                         {KeyProber::Depth::Everything, nothingExpires},
                         [&](std::span<Probe> probes) { record(database, probes); });

        const auto refill = [&] {
            const Ledger::Access ledger = m_ledger->access();
            const KeyTable& keys = ledger.keys();
            const KeyId first = next;
            for (size_t added = 0; next < count && keys.database(next) == database && added < KeysInHand; ++next) {
                const KeyFacts key = keys.facts(next);
                const bool lacksLength = key.length < 0 && session.features().noTouch && key.type < KeyType::Other;
                if (!key.gone && key.bytes >= 0 && (key.type == KeyType::Unknown || lacksLength)) {
                    prober.add({.name = std::string(keys.name(next)), .facts = key, .id = next});
                    ++added;
                }
            }
            advance(next - first);
        };
        KC_TRY(session.pipeline().run([&] {
            if (prober.waiting() < KeysInHand)
                refill();
            return prober.nextRequest(session.pipeline().slice());
        }));
    }
    return {};
}

void Scan::record(int database, std::span<Probe> probes)
{
    Ledger::Access ledger = m_ledger->access();
    const KeyId before = ledger.keys().size();
    for (Probe& probe : probes) {
        if (probe.denied && !probe.id && !ledger.find(database, probe.name))
            ++m_deniedKeys;
        if (probe.id)
            ledger.setFacts(*probe.id, probe.facts);
        else
            probe.id = ledger.put(database, probe.name, probe.facts);
    }
    advance(ledger.keys().size() - before);
}

void Scan::beginPhase(Phase phase, int64_t expected)
{
    m_rateMark = now();
    m_doneAtRateMark = 0;
    m_progress.update([&](ScanProgress& progress) {
        progress.phase = phase;
        progress.done = 0;
        progress.expected = expected;
        progress.keysPerSecond = 0;
    });
}

void Scan::advance(int64_t keys)
{
    m_progress.update([&](ScanProgress& progress) {
        progress.done += keys;
        if (progress.phase == Phase::Sizing)
            progress.coverage = progress.fraction();
        const Seconds span = since(m_rateMark);
        if (span < 200ms)
            return;
        // A long gap is a pause or an outage, which says nothing about the rate from here on.
        const double rate = static_cast<double>(progress.done - m_doneAtRateMark) / span.count();
        if (span < 1s || progress.keysPerSecond == 0)
            progress.keysPerSecond = progress.keysPerSecond == 0 ? rate : 0.7 * progress.keysPerSecond + 0.3 * rate;
        m_rateMark = now();
        m_doneAtRateMark = progress.done;
    });
}

} // namespace kc
