#include "core/keys/patterntrie.h"

#include "core/keys/spill.h"
#include "core/keys/totals.h"

namespace kc {
namespace {

constexpr KeyId SampleSize = 50'000;
constexpr uint32_t MaxChildren = 256; // more than any team has prefixes on one level
constexpr size_t MaxPatterns = 20'000;
constexpr int64_t NotableShare = 200; // on a crowded level, a value needs 1/200 of the keys or bytes to stay apart

std::string catchAll(std::string_view separator)
{
    return "*" + std::string(separator);
}

} // namespace

struct PatternTrie::Sample {
    Segments rest;
    Tally weight; // of the keys that it stands for
};

PatternTrie::PatternTrie(const KeyTable& keys)
{
    // Keys come in the order of their hashes, so every n-th is a fair sample, and so is one part of the folded ones.
    // Heavy keys are too few to be met by it.
    std::vector<Sample> samples;
    const auto takeSamples = [&samples](const KeyTable& part, int64_t parts) {
        int64_t allBytes = 0;
        for (KeyId id = 0; id < part.size(); ++id)
            allBytes += std::max<int64_t>(part.facts(id).bytes, 0);
        const KeyId stride = part.size() / SampleSize + 1;
        for (KeyId id = 0; id < part.size(); ++id) {
            const KeyFacts key = part.facts(id);
            const int64_t step = key.bytes > allBytes / 10'000 ? 1 : stride;
            if (!key.gone && id % step == 0)
                samples.push_back(
                    {Segments(part.name(id)), {step * parts, std::max<int64_t>(key.bytes, 0) * step * parts}});
        }
    };
    takeSamples(keys, 1);
    Spill::Workspace workspace;
    const KeyTable folded = keys.spill() ? keys.spill()->read(0, keys, {}, workspace).value_or(KeyTable()) : KeyTable();
    if (keys.spill())
        takeSamples(folded, static_cast<int64_t>(keys.spill()->partCount()));
    learn(RootPattern, samples);
}

void PatternTrie::learn(PatternId parent, std::vector<Sample>& samples)
{
    struct Group {
        Tally weight;
        std::vector<Sample> samples;
    };
    std::map<std::string, Group, std::less<>> groups;
    Tally level;
    for (Sample& sample : samples) {
        if (sample.rest.atEnd())
            continue;
        const std::string_view segment = sample.rest.next();
        const std::string_view folded = foldIds(segment, sample.rest.separator().size(), m_buffer);
        auto group = groups.find(folded);
        if (group == groups.end())
            group = groups.emplace(folded, Group()).first;
        group->second.weight += sample.weight;
        group->second.samples.push_back(sample);
        level += sample.weight;
    }
    samples = {};

    if (groups.size() > MaxChildren || size() + groups.size() > MaxPatterns / 2) {
        m_nodes[parent].closed = true;
        std::map<std::string, Group, std::less<>> kept;
        for (auto& [segment, group] : groups) {
            const bool frequent = group.samples.size() >= 16 && group.weight.keys * NotableShare >= level.keys;
            const bool heavy = group.weight.bytes * NotableShare > 4 * level.bytes && size() < MaxPatterns / 2;
            const std::string_view separator = group.samples.front().rest.separator();
            auto& into = kept[frequent || heavy ? segment : catchAll(separator)].samples;
            into.insert(into.end(), group.samples.begin(), group.samples.end());
        }
        groups = std::move(kept);
    }

    // All of a level first, so that running out of patterns costs depth rather than breadth.
    for (const auto& [segment, group] : groups)
        add(parent, segment);
    for (auto& [segment, group] : groups)
        learn(m_index.at({parent, segment}), group.samples);
}

std::optional<PatternId> PatternTrie::find(PatternId parent, std::string_view segment) const
{
    const auto found = m_index.find({parent, segment});
    return found == m_index.end() ? std::nullopt : std::optional(found->second);
}

PatternId PatternTrie::add(PatternId parent, std::string_view segment)
{
    const auto id = static_cast<PatternId>(size());
    m_nodes.push_back({parent, std::string(segment)});
    m_index.emplace(std::pair(parent, std::string_view(m_nodes.back().segment)), id);
    if (++m_nodes[parent].children >= MaxChildren)
        m_nodes[parent].closed = true;
    return id;
}

// Gives the parent itself when no pattern is left for the segment.
PatternId PatternTrie::childFor(PatternId parent, std::string_view segment, std::string_view separator)
{
    const std::string_view folded = foldIds(segment, separator.size(), m_buffer);
    if (const auto own = find(parent, folded))
        return *own;
    if (!m_nodes[parent].closed && size() < MaxPatterns)
        return add(parent, folded);

    const std::string star = catchAll(separator);
    const std::optional<PatternId> shared = find(parent, star);
    if (!shared && size() >= 2 * MaxPatterns && parent != RootPattern)
        return parent;
    return shared ? *shared : add(parent, star);
}

std::vector<PatternId> PatternTrie::path(PatternId id) const
{
    std::vector<PatternId> path;
    for (; id != RootPattern; id = m_nodes[id].parent)
        path.push_back(id);
    std::ranges::reverse(path);
    return path;
}

bool PatternTrie::follows(std::string_view name, const std::vector<PatternId>& path, std::string& buffer) const
{
    Segments segments(name);
    for (const PatternId id : path) {
        if (segments.atEnd())
            return false;
        const std::string_view segment = segments.next();
        const std::string_view folded = foldIds(segment, segments.separator().size(), buffer);
        const Node& step = m_nodes[id];
        if (folded != step.segment && (step.segment != catchAll(segments.separator()) || find(step.parent, folded)))
            return false;
    }
    return true;
}

} // namespace kc
