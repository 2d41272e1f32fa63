#include "core/base/topn.h"
#include "core/base/units.h"
#include "core/keys/keyref.h"
#include "core/scan/keycursor.h"
#include "core/scan/readsession.h"
#include "core/triage/heatreading.h"

#include <QObject>

#include <set>

namespace kc {
namespace {

constexpr size_t KeysKept = 100;

// About how many uses raise a counter to this, at the default lfu-log-factor.
double usesFor(int64_t counter)
{
    const auto steps = static_cast<double>(std::max<int64_t>(0, counter - 5));
    return 1 + steps + 5 * steps * (steps - 1);
}

class FrequencyScan {
public:
    FrequencyScan(ReadSession& session, TimePoint deadline)
        : m_session(session)
        , m_deadline(deadline)
    {
    }

    Status scan(int database)
    {
        KC_TRY(m_session.select(database));
        Pipeline& pipeline = m_session.pipeline();
        KeyCursor cursor({}, [this](std::string_view name) { m_names.emplace_back(name); }, [](int64_t) {});
        return pipeline.run([&]() -> std::optional<Request> {
            m_isCutShort = now() >= m_deadline;
            if (m_isCutShort)
                return std::nullopt;
            return m_names.empty() ? cursor.nextRequest(pipeline.slice()) : askFrequencies(database);
        });
    }

    void report(int64_t keyCount, NodeHeat& heat) const
    {
        const bool isPartial = m_isCutShort || m_session.connection().control().isStopped();
        const double coverage =
            isPartial ? static_cast<double>(m_read) / static_cast<double>(std::max({keyCount, m_read, int64_t{1}})) : 1;
        std::set<KeyRef> listed; // SCAN can repeat a key
        for (HeatReading reading : m_top.items()) {
            const double uses = usesFor(reading.frequency.value_or(0));
            reading.share = uses / (uses + (m_uses - uses) / coverage);
            if (listed.insert({reading.database.value_or(0), reading.key.value_or("")}).second)
                heat.readings.push_back(std::move(reading));
        }
        if (isPartial)
            heat.notes << QObject::tr("The time allowed covered the LFU counters of %1 of the keys.")
                              .arg(formatShare(coverage));
    }

private:
    Request askFrequencies(int database)
    {
        Request request{{}, &m_cost, 0, {}};
        std::vector<std::string> names;
        const size_t most = m_cost.unitsIn(m_session.pipeline().slice());
        for (; !m_names.empty() && names.size() < most && request.batch.wire().size() < Pipeline::BatchBytes;
             m_names.pop_back()) {
            request.batch.add({"OBJECT", "FREQ", m_names.back()});
            names.push_back(std::move(m_names.back()));
        }
        request.units = names.size();
        request.onReplies = [this, database, names = std::move(names)](ReplyIterator replies) {
            for (const std::string& name : names) {
                const std::optional<int64_t> counter = replies.take().integer();
                if (!counter)
                    continue;
                ++m_read;
                m_uses += usesFor(*counter);
                if (m_top.wouldKeep(*counter))
                    m_top.offer(*counter, {.key = name, .database = database, .frequency = counter});
            }
            return Status();
        };
        return request;
    }

    ReadSession& m_session;
    TimePoint m_deadline;
    UnitCost m_cost{1us};
    std::vector<std::string> m_names;
    TopN<int64_t, HeatReading> m_top{KeysKept};
    int64_t m_read = 0;
    double m_uses = 0;
    bool m_isCutShort = false;
};

} // namespace

Status scanFrequencies(const Node& node, const Shard& shard, const HeatOptions& options, NodeHeat& heat,
                       JobControl& control)
{
    const TimePoint deadline = now() + options.duration;
    if (!node.state || !node.state->evictionPolicy.endsWith("-lfu"))
        return fail(Error::Kind::Denied,
                    QObject::tr("OBJECT FREQ is not available: INFO shows no LFU eviction policy."));
    KC_LET(session, ReadSession::open(node, shard, options.pace, control));
    KC_LET(offered, session->connection().attempt({"OBJECT", "FREQ", unusedKeyIn(slotsIn(shard.owned).back())}));
    if (!offered)
        return fail(Error::Kind::Denied, QObject::tr("OBJECT FREQ is not available: this user may not run it."));
    FrequencyScan scan(*session, deadline);
    Status status;
    int64_t keyCount = 0;
    for (const auto& [database, size] : node.state->databases) {
        if (node.endpoint.database.value_or(database) != database)
            continue;
        keyCount += size.keys;
        status = status.and_then([&] { return scan.scan(database); });
    }
    scan.report(keyCount, heat);
    return status;
}

} // namespace kc
