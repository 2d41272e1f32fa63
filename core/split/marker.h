#pragma once

#include "core/journal/jobrecord.h"
#include "core/transfer/lease.h"

namespace kc {

// The hash that tells the application what to use. It also holds the job's state, for whichever computer runs the next
// step, and the lease by which only one of them runs at a time.
class Marker : public Lease {
public:
    struct Contents {
        QString job;
        JobState state;
        Holder holder;
    };

    using Lease::Lease;

    Result<std::optional<Contents>> read();

    // Takes the lease, and returns the state that goes with it. With `initial`, makes the marker, in one transaction
    // with `alongside`.
    Result<JobState> acquire(const std::optional<JobState>& initial = {}, const Batch& alongside = {});
    // For a server that is out of memory. In this mode the journal alone has the job's state.
    Result<JobState> acquireWithoutWriting();

    Batch commandsFor(const JobState& state) const;
    Status write(const JobState& state);
    // Gives replicas a moment to get what has been written to the node of this slot.
    Status awaitReplicas(size_t slot);

private:
    Result<JobState> stateIfAvailable(const std::optional<Contents>& contents) const;
};

} // namespace kc
