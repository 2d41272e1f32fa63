#pragma once

#include "core/redis/backoff.h"
#include "core/redis/features.h"

#include <deque>

namespace kc {

// The time in a reply to TIME.
Seconds serverTime(Reply time);

// Learns what one unit of some kind of work costs this server, so that batches can be cut to a time slice.
class UnitCost {
public:
    explicit UnitCost(Seconds guess)
        : m_cost(guess)
    {
    }

    size_t unitsIn(Seconds slice) const { return static_cast<size_t>(std::clamp(slice / m_cost, 1.0, 1e6)); }
    Seconds of(size_t units) const { return m_cost * static_cast<double>(units); }
    void learn(size_t units, Seconds cost, Seconds slice);

private:
    Seconds m_cost;
};

// Commands that only read, so that sending them twice does no harm.
struct Request {
    Batch batch;
    UnitCost* unitCost = nullptr;
    size_t units = 1;
    std::function<Status(ReplyIterator)> onReplies;
};

// Keeps a server fed with requests as fast as the pacer allows. A dropped connection is opened again and what was
// in flight is sent again, as long as the same server process answers.
class Pipeline {
public:
    // The server reads this much of a client's input at a time. A batch that fits runs in one piece, so two TIME
    // commands around it give its true cost even while other clients keep the server busy.
    static constexpr size_t BatchBytes = 15 * KiB;

    Pipeline(Connection& connection, Pacer& pacer, const Features& features, std::string runId);

    // Sends what `next` gives until it has nothing more and all replies are handled. Handlers may give it more work.
    Status run(const std::function<std::optional<Request>()>& next);
    Status run(Request request);

    // Runs direct calls on the connection, again after reconnecting if need be. Nothing may be in flight.
    Status retrying(const std::function<Status()>& calls);

    // While on, every command may be answered from a slot that this cluster node is still importing.
    void setAsking(bool asking) { m_asking = asking; }

    Seconds slice() const { return m_pacer.slice(); }

private:
    struct Sent {
        Request request;
        Seconds estimate;
        bool timed;
        bool asking;
    };

    Status advance(const std::function<std::optional<Request>()>& next, bool& finished);
    void send(Request request, bool timed);
    Status receiveOne();
    Status resume();

    Connection& m_connection;
    Pacer& m_pacer;
    bool m_canTime;
    bool m_asking = false;
    bool m_hasWorkedSinceGlance = true;
    std::string m_runId;
    std::deque<Sent> m_inFlight;
    Seconds m_inFlightCost{};
    BackOff m_backOff;
};

} // namespace kc
