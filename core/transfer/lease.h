#pragma once

#include "core/transfer/guard.h"
#include "core/transfer/watch.h"

namespace kc {

// The part of a job's marker, a hash, by which only one process runs the job at a time. While it is held, it is the
// link's fence.
class Lease {
public:
    struct Holder {
        std::string job;
        std::string owner;
        Seconds timeLeft{};
        std::vector<std::optional<std::string>> otherFields; // that were asked for
    };

    Lease(Link& link, std::string key, const QString& jobId);

    const std::string& key() const { return m_key; }
    // Empty if there is no marker.
    Result<std::optional<Holder>> holder(Command otherFields = {});
    Status checkAvailable(const Holder& holder) const;

    // Under a watch that began before the holder was read. Makes the marker if need be.
    Status take(Watch& watch, const Batch& alongside = {});
    // A server that is out of memory accepts only removals, which is enough to clean up.
    Status takeWithoutWriting();
    bool isWritable() const { return m_isWritable; }
    void forget();
    void release();

    Status heartbeat();
    Status remove();

protected:
    static std::unexpected<Error> changedHands();
    Link& link() const { return m_link; }
    const std::string& jobId() const { return m_jobId; }
    Status checkStillOurs();

private:
    Result<std::string> leaseEnd();

    Link& m_link;
    std::string m_key;
    std::string m_jobId;
    std::string m_owner;
    std::optional<Endpoint> m_heldAt;
    bool m_isHeld = false;
    bool m_isWritable = true;
    TimePoint m_lastBeat;
    int64_t m_lastBeatMs = 0;
};

// Ties a job's guard and lease to its link.
Link::Hooks hooksFor(Guard& guard, Lease& lease);

} // namespace kc
