#include "core/scan/keyprober.h"

namespace kc {
namespace {

// No element of a hash table or skip list, and no node of a list or stream, takes less. So a key that reports N
// bytes has at most N/16 of them, and a sample of that many has seen it all.
constexpr int64_t LeastSampleBytes = 16;
constexpr int64_t LeastPackedElementBytes = 2;

constexpr int64_t FirstSamples = 256;

constexpr int64_t SurelyExactBytes = FirstSamples * LeastSampleBytes;

constexpr uint8_t MaxRestarts = 2;

// Just past the default thresholds of length. Up to 5 ms where every element misses the cache, as a hash's do thrice.
int64_t mostSamples(KeyType type)
{
    return type == KeyType::Hash ? 5120 : 10'240;
}

std::string_view lengthCommand(KeyType type)
{
    constexpr std::array<std::string_view, TypeFamilyCount> commands{"",      "STRLEN", "HLEN", "LLEN",
                                                                     "SCARD", "ZCARD",  "XLEN", ""};
    return commands[familyIndex(type)];
}

uint8_t leastElementBytes(KeyType type, std::string_view encoding)
{
    if (encoding == "hashtable" || encoding == "skiplist")
        return LeastSampleBytes;
    if (type == KeyType::Stream)
        return 4 * LeastPackedElementBytes; // flags, two parts of an id and a count
    return type == KeyType::Hash || type == KeyType::SortedSet ? 2 * LeastPackedElementBytes : LeastPackedElementBytes;
}

} // namespace

KeyProber::KeyProber(const Features& features, const Thresholds& thresholds, const MemoryModel& model, Options options,
                     std::function<void(std::span<Probe>)> record)
    : m_features(features)
    , m_thresholds(thresholds)
    , m_model(model)
    , m_options(options)
    , m_suspectBytes(std::min({SurelyExactBytes, thresholds.bytes.lowest(),
                               2 * LeastPackedElementBytes * thresholds.hashFields.lowest(),
                               LeastPackedElementBytes * thresholds.elements.lowest()}))
    , m_record(std::move(record))
{
    // LZF packs a run of equal items about eighty to one.
    if (features.compressedLists)
        m_suspectBytes = std::min(m_suspectBytes, LeastPackedElementBytes * thresholds.elements.lowest() / 80);
}

void KeyProber::add(Probe probe)
{
    m_queues[probe.facts.bytes >= 0 ? Identify : firstStep()].push_back(std::move(probe));
}

size_t KeyProber::waiting() const
{
    size_t count = 0;
    for (const auto& queue : m_queues)
        count += queue.size();
    return count;
}

std::optional<Request> KeyProber::nextRequest(Seconds slice)
{
    // Later steps first: their keys are the suspects, and are still in the server's cache.
    for (const Step step : {Count, Weigh, Identify, Size}) {
        std::deque<Probe>& queue = m_queues[step];
        if (queue.empty())
            continue;
        Request request{{}, &m_costs[step], 0, {}};
        const size_t budget = m_costs[step].unitsIn(slice);
        std::vector<Probe> probes;
        probes.reserve(std::min<size_t>(queue.size(), 512));
        for (; !queue.empty() && request.units < budget && request.batch.wire().size() < Pipeline::BatchBytes;
             queue.pop_front()) {
            request.units += ask(step, queue.front(), request.batch);
            probes.push_back(std::move(queue.front()));
        }
        request.onReplies = [this, step, probes = std::move(probes)](ReplyIterator replies) mutable {
            absorb(step, probes, replies);
            return Status();
        };
        return request;
    }
    return std::nullopt;
}

// Returns the units of work that it asked for.
size_t KeyProber::ask(Step step, const Probe& probe, Batch& batch) const
{
    static const std::string firstSamples = std::to_string(FirstSamples);
    const int64_t samples = mostSamples(probe.facts.type);
    switch (step) {
    case Size:
        if (m_features.runningTotals)
            batch.add({"MEMORY", "USAGE", probe.name});
        else
            batch.add({"MEMORY", "USAGE", probe.name, "SAMPLES", firstSamples});
        return 1;
    case Identify:
        batch.add({"TYPE", probe.name});
        if (!m_options.nothingExpires)
            batch.add({"PTTL", probe.name});
        return 1;
    case Weigh:
        // Never SAMPLES 0: the key may have been replaced by a huge one since the last step.
        batch.add({"MEMORY", "USAGE", probe.name, "SAMPLES", std::to_string(samples)})
            .add({"OBJECT", "ENCODING", probe.name});
        return static_cast<size_t>(std::clamp<int64_t>(probe.facts.bytes / (4 * LeastSampleBytes), 1, samples));
    default:
        batch.add({lengthCommand(probe.facts.type), probe.name});
        return 1;
    }
}

void KeyProber::absorb(Step step, std::vector<Probe>& probes, ReplyIterator replies)
{
    std::vector<Step> nextSteps;
    nextSteps.reserve(probes.size());
    for (Probe& probe : probes) {
        Step next = Done;
        probe.redirected = (*replies).isRedirect();
        if (step == Size)
            next = afterSize(probe, replies.take());
        else if (step == Identify)
            next = afterIdentify(probe, replies);
        else if (step == Weigh)
            next = afterWeigh(probe, replies);
        else
            next = afterCount(probe, replies.take());
        probe.finished = next == Done || probe.facts.gone || probe.redirected;
        nextSteps.push_back(next);
    }
    m_record(probes);
    for (size_t i = 0; i < probes.size(); ++i) {
        if (!probes[i].finished)
            m_queues[nextSteps[i]].push_back(std::move(probes[i]));
    }
}

KeyProber::Step KeyProber::afterSize(Probe& probe, Reply size) const
{
    KeyFacts& key = probe.facts;
    key.gone = size.isNil();
    probe.denied = size.isError();
    key.bytes = size.integer().value_or(NotKnown);
    if (key.bytes < 0)
        return Done;
    key.accuracy = key.bytes < SurelyExactBytes || m_features.runningTotals ? Accuracy::Exact : Accuracy::Sampled;
    return m_options.depth == Depth::Suspects && key.bytes < m_suspectBytes ? Done : Identify;
}

KeyProber::Step KeyProber::afterIdentify(Probe& probe, ReplyIterator& replies) const
{
    KeyFacts& key = probe.facts;
    const Reply type = replies.take();
    const std::optional<int64_t> ttl = m_options.nothingExpires ? NoExpiry : replies.take().integer();
    key.ttlMs = ttl.value_or(NotKnown);
    key.gone = type.text() == "none" || ttl == -2;
    probe.denied = type.isError();
    if (key.gone || probe.denied)
        return Done;

    key.type = typeFromName(type.text());
    if (key.bytes >= 0 && key.type == KeyType::String)
        key.accuracy = Accuracy::Exact;
    if (key.bytes >= 0 && key.type >= KeyType::Other)
        key.accuracy = Accuracy::Sampled; // a module may estimate as it likes
    return isCollection(key.type) && key.accuracy == Accuracy::Sampled ? Weigh : countIfHarmless(probe);
}

KeyProber::Step KeyProber::afterWeigh(Probe& probe, ReplyIterator& replies) const
{
    KeyFacts& key = probe.facts;
    const Reply size = replies.take();
    probe.leastElementBytes = leastElementBytes(key.type, replies.take().text());
    key.gone = size.isNil();
    key.bytes = size.integer().value_or(key.bytes);
    if (!size.isError() && key.bytes < mostSamples(key.type) * LeastSampleBytes)
        key.accuracy = Accuracy::Exact;
    return countIfHarmless(probe);
}

KeyProber::Step KeyProber::countIfHarmless(const Probe& probe) const
{
    const KeyFacts& key = probe.facts;
    if (lengthCommand(key.type).empty())
        return Done;
    const int64_t leastBytes = probe.leastElementBytes > 0 ? probe.leastElementBytes : leastElementBytes(key.type, {});
    const bool mayBeCompressed = key.type == KeyType::List && m_features.compressedLists && key.bytes >= m_suspectBytes;
    const bool couldBeLong = isCollection(key.type)
        && (mayBeCompressed || key.bytes > m_thresholds.lengthLimit(key.type).lowest() * leastBytes);
    const bool needed = key.accuracy != Accuracy::Exact || couldBeLong || m_thresholds.severity(key) > Severity::None
        || m_options.depth == Depth::Contents;
    return needed || (m_features.noTouch && m_options.depth == Depth::Everything) ? Count : Done;
}

KeyProber::Step KeyProber::afterCount(Probe& probe, Reply length) const
{
    KeyFacts& key = probe.facts;
    if (length.errorCode() == "WRONGTYPE")
        return restart(probe);
    key.length = length.integer().value_or(NotKnown);
    if (key.length < 0)
        return Done;

    // Only strings and streams can be empty, and a missing key answers 0 as well.
    key.gone = key.length == 0 && key.type != KeyType::String && key.type != KeyType::Stream;
    if (key.bytes < 0 && key.type == KeyType::String) {
        key.bytes = m_model.string(std::ssize(probe.name), key.length);
        key.accuracy = Accuracy::Modelled;
    }
    if (key.accuracy == Accuracy::Sampled && key.length <= mostSamples(key.type))
        key.accuracy = Accuracy::Exact;
    const bool grewSinceItWasSized = key.bytes >= 0 && key.bytes < key.length;
    return grewSinceItWasSized && probe.restarts == 0 ? restart(probe) : Done;
}

KeyProber::Step KeyProber::restart(Probe& probe) const
{
    if (probe.restarts++ == MaxRestarts)
        return Done;
    probe.facts = {};
    probe.leastElementBytes = 0;
    return firstStep();
}

} // namespace kc
