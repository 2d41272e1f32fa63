#pragma once

#include "core/journal/jobrecord.h"
#include "core/transfer/link.h"

namespace kc {

// The hash that tells the application what to use. It also holds the job's state, for whichever computer runs the next
// step, and the lease by which only one of them runs at a time.
class Marker {
public:
    struct Contents {
        QString job;
        JobState state;
        std::string owner;
        Seconds leaseLeft{};
    };

    Marker(Link& link, std::string key, const QString& jobId);

    const std::string& key() const { return m_key; }
    Result<std::optional<Contents>> read();

    // Takes the lease, and returns the state that goes with it. With `initial`, makes the marker, in one transaction
    // with `alongside`.
    Result<JobState> acquire(const std::optional<JobState>& initial = {}, const Batch& alongside = {});
    // A server that is out of memory accepts only removals, which is enough to clean up. In this mode the journal alone
    // has the job's state.
    Result<JobState> acquireWithoutWriting();
    bool isWritable() const { return m_isWritable; }
    void forget();
    void release();

    Status heartbeat();
    Batch commandsFor(const JobState& state) const;
    Status write(const JobState& state);
    // Gives replicas a moment to get what has been written to the node of this slot.
    Status awaitReplicas(size_t slot);
    Status remove();

private:
    Result<Contents> checkAvailable(const std::optional<Contents>& contents) const;
    Status checkStillOurs();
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

} // namespace kc
