#include "core/redis/pipeline.h"

#include "core/redis/servererror.h"

#include <QObject>

namespace kc {
Seconds serverTime(Reply time)
{
    return std::chrono::seconds(parseNumber(time[0].text()).value_or(0))
        + std::chrono::microseconds(parseNumber(time[1].text()).value_or(0));
}

void UnitCost::learn(size_t units, Seconds cost, Seconds slice)
{
    // A small batch is mostly fixed cost, and one slow batch may only mean that the server lost the CPU.
    const double weight = 0.25 * std::min(1.0, std::max(cost, of(units)) / slice);
    const Seconds measured = std::clamp<Seconds>(cost / static_cast<double>(units), 1ns, 8 * m_cost);
    m_cost += weight * (measured - m_cost);
}

Pipeline::Pipeline(Connection& connection, Pacer& pacer, const Features& features, std::string runId)
    : m_connection(connection)
    , m_pacer(pacer)
    , m_canTime(features.time)
    , m_runId(std::move(runId))
{
}

Status Pipeline::run(const std::function<std::optional<Request>()>& next)
{
    bool finished = false;
    Status status;
    while (status && !finished)
        status = retrying([&] { return advance(next, finished); });
    if (!m_inFlight.empty())
        m_connection.close();
    m_inFlight.clear();
    m_inFlightCost = 0s;
    return status;
}

Status Pipeline::run(Request request)
{
    std::optional<Request> only = std::move(request);
    return run([&] { return std::exchange(only, std::nullopt); });
}

Status Pipeline::retrying(const std::function<Status()>& calls)
{
    Status status = calls();
    while (!status && status.error().isTransient()) {
        KC_TRY(m_backOff.reopen(m_connection, m_pacer, status.error()));
        status = resume().and_then(calls);
    }
    return status;
}

// Takes one step: handles a reply, waits, or sends a request.
Status Pipeline::advance(const std::function<std::optional<Request>()>& next, bool& finished)
{
    JobControl& control = m_connection.control();
    KC_TRY(control.checkStop());
    const bool full = m_inFlightCost >= 2.5 * m_pacer.slice() + m_connection.roundTrip() * m_pacer.share();
    const bool resting = m_pacer.timeUntilTurn() > 0s;
    if (!m_inFlight.empty() && (full || resting || control.isPaused() || m_pacer.needsLook()))
        return receiveOne();
    if (control.isPaused())
        return control.waitWhilePaused();
    if (m_pacer.needsLook())
        return m_pacer.look(m_connection);

    // Over a slow link one is always due, so glances alone would never let the work end.
    if (m_pacer.needsGlance() && (resting || m_hasWorkedSinceGlance)) {
        m_hasWorkedSinceGlance = false;
        const auto finish = [this](ReplyIterator reply) {
            m_pacer.finishGlance(reply.take().text(), m_connection.commandsAnswered());
            return Status();
        };
        send({m_pacer.startGlance(), nullptr, 0, finish}, false);
    } else if (resting) {
        return control.sleepFor(std::min<Seconds>(m_pacer.timeUntilTurn(), 100ms));
    } else if (std::optional<Request> request = next()) {
        send(std::move(*request), m_canTime);
        m_hasWorkedSinceGlance = true;
    } else if (!m_inFlight.empty()) {
        return receiveOne();
    } else {
        finished = true;
    }
    return {};
}

void Pipeline::send(Request request, bool timed)
{
    const bool asking = m_asking && request.unitCost;
    if (asking)
        request.batch = request.batch.asking();
    if (timed)
        request.batch = std::move(Batch({"TIME"}).append(request.batch).add({"TIME"}));
    const Seconds estimate = request.unitCost ? request.unitCost->of(request.units) : 0s;
    m_connection.send(request.batch);
    m_pacer.charge(estimate);
    m_inFlightCost += estimate;
    m_inFlight.push_back({std::move(request), estimate, timed, asking});
}

Status Pipeline::receiveOne()
{
    KC_LET(replies, m_connection.receive(m_inFlight.front().request.batch.count()));
    Reply last;
    for (const Reply reply : replies) {
        if (isTemporaryError(reply) || reply.errorCode() == "NOAUTH")
            return fail(explainServerError(reply, {}));
        last = reply;
    }
    const Sent sent = std::move(m_inFlight.front());
    m_inFlight.pop_front();
    m_inFlightCost -= sent.estimate;
    if (sent.request.unitCost)
        m_backOff.recovered(m_pacer);

    ReplyIterator first = replies.begin();
    if (sent.timed) {
        const Seconds cost = serverTime(last) - serverTime(first.take());
        // The upper bound is for a server whose clock was set forward.
        if (cost > 0s && cost < 1s) {
            m_pacer.charge(cost - sent.estimate);
            if (sent.request.unitCost)
                sent.request.unitCost->learn(sent.request.units, cost, m_pacer.slice());
        }
    }
    if (sent.asking)
        first.skipAlternates();
    return sent.request.onReplies(first);
}

// A cursor means nothing to another process, so the work goes on only if the same one is known to answer.
Status Pipeline::resume()
{
    KC_LET(info, Info::read(m_connection, {"server"}));
    if (m_runId.empty() || info.text("run_id") != m_runId) {
        m_connection.close();
        return fail(restartedError(m_connection.endpoint().address()));
    }
    for (const Sent& sent : m_inFlight)
        m_connection.send(sent.request.batch);
    return {};
}

} // namespace kc
