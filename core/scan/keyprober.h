#pragma once

#include "core/keys/keytable.h"
#include "core/keys/memorymodel.h"
#include "core/keys/thresholds.h"
#include "core/redis/pipeline.h"

#include <span>

namespace kc {

// One key on its way through the prober.
struct Probe {
    std::string name;
    KeyFacts facts;
    std::optional<KeyId> id; // for the owner's use
    uint8_t leastElementBytes = 0;
    uint8_t restarts = 0;
    bool denied = false;
    bool redirected = false; // to another node
    bool finished = false;
};

// Learns about keys with as few and as cheap questions as each needs, in batches. The steps are:
//
//   Size      MEMORY USAGE with a small sample. For most keys that is exact, and proves them small.
//   Identify  TYPE and PTTL.
//   Weigh     MEMORY USAGE with the largest sample that does not block, for collections that the first may have
//             underrated.
//   Count     The length. It is the only step that refreshes a key, so without NO-TOUCH it is asked only of keys
//             heavy enough to be over a threshold.
class KeyProber {
public:
    enum class Depth {
        Suspects,   // stop at the size unless the key could be big
        Everything, // all that can be had without refreshing a small key
        Contents,   // the length too: the key is about to be read anyway
    };

    struct Options {
        Depth depth = Depth::Suspects;
        bool nothingExpires = false; // saves asking
    };

    // `record` hears of each batch of keys whose facts have changed.
    KeyProber(const Features& features, const Thresholds& thresholds, const MemoryModel& model, Options options,
              std::function<void(std::span<Probe>)> record);

    // A probe that already has a size goes on from there.
    void add(Probe probe);
    size_t waiting() const;
    std::optional<Request> nextRequest(Seconds slice);

private:
    enum Step : uint8_t { Size, Identify, Weigh, Count, Done };

    size_t ask(Step step, const Probe& probe, Batch& batch) const;
    void absorb(Step step, std::vector<Probe>& probes, ReplyIterator replies);
    Step afterSize(Probe& probe, Reply size) const;
    Step afterIdentify(Probe& probe, ReplyIterator& replies) const;
    Step afterWeigh(Probe& probe, ReplyIterator& replies) const;
    Step afterCount(Probe& probe, Reply length) const;
    Step countIfHarmless(const Probe& probe) const;
    Step restart(Probe& probe) const;
    Step firstStep() const { return m_features.memoryUsage ? Size : Identify; }

    Features m_features;
    Thresholds m_thresholds;
    MemoryModel m_model;
    Options m_options;
    int64_t m_suspectBytes;
    std::function<void(std::span<Probe>)> m_record;
    std::array<std::deque<Probe>, Done> m_queues;
    std::array<UnitCost, Done> m_costs{UnitCost(2us), UnitCost(2us), UnitCost(200ns), UnitCost(1us)};
};

} // namespace kc
