#include "core/keys/patterntree.h"

#include "core/keys/spill.h"

namespace kc {
namespace {

constexpr size_t LongestValueShown = 256;

// What the pass over the keys gathers for one pattern.
struct Gathered {
    std::optional<std::string> onlyValue; // a "*" that stands for one value is shown as that value
    bool varies = false;
    std::array<Tally, TypeFamilyCount> byType{};
    int64_t withoutTtl = 0;
    TopN<int64_t, ListedKey> largest{PatternTree::LargestCount};
};

} // namespace

KeyType PatternTree::Node::mainType() const
{
    const auto weight = [](const Tally& tally) { return std::pair(tally.bytes, tally.keys); };
    return static_cast<KeyType>(std::ranges::max_element(byType, {}, weight) - byType.begin());
}

std::shared_ptr<const PatternTree> PatternTree::build(const KeySnapshot& keys, const std::stop_token& stop)
{
    const auto trie = std::make_shared<PatternTrie>(*keys);
    std::vector<Gathered> gathered(trie->size());
    const auto visit = [&](PatternId id, std::string_view segment) {
        if (id >= gathered.size())
            gathered.resize(id + 1);
        Gathered& level = gathered[id];
        level.varies =
            level.varies || segment.size() > LongestValueShown || (level.onlyValue && *level.onlyValue != segment);
        if (!level.varies && !level.onlyValue)
            level.onlyValue = segment;
    };
    const auto addPart = [&](const KeyTable& part) -> Status {
        for (KeyId id = 0; id < part.size(); ++id) {
            if (id % 4096 == 0 && stop.stop_requested())
                return fail(Error::Kind::Stopped, {});
            const KeyFacts key = part.facts(id);
            if (key.gone)
                continue;
            const PatternId pattern = trie->classify(part.name(id), visit);
            Gathered& leaf = gathered[pattern];
            leaf.byType[familyIndex(key.type)].add(key);
            leaf.withoutTtl += key.ttlMs == NoExpiry ? 1 : 0;
            if (leaf.largest.wouldKeep(key.bytes))
                leaf.largest.offer(key.bytes, part.listed(id));
        }
        return {};
    };
    if (!forEachPart(*keys, addPart, stop))
        return nullptr;

    auto tree = std::make_shared<PatternTree>();
    tree->m_trie = trie;
    tree->m_nodes.resize(gathered.size());
    for (PatternId id = 1; id < gathered.size(); ++id) {
        const Gathered& found = gathered[id];
        const PatternTrie::Node& shape = trie->node(id);
        Node& node = tree->m_nodes[id];
        node.parent = shape.parent;
        node.pattern = tree->m_nodes[shape.parent].pattern;
        node.pattern += found.varies ? shape.segment : found.onlyValue.value_or(shape.segment);
        node.byType = found.byType;
        for (const Tally& tally : found.byType)
            node.own += tally;
        node.total = node.own;
        node.withoutTtl = found.withoutTtl;
        node.largest = found.largest.items();
    }
    tree->link();
    return tree;
}

// A child always has a higher id than its parent, so one pass downwards in id sums everything.
void PatternTree::link()
{
    const auto heavier = [this](PatternId a, PatternId b) {
        return std::tie(m_nodes[b].total.bytes, m_nodes[b].total.keys, m_nodes[a].pattern)
            < std::tie(m_nodes[a].total.bytes, m_nodes[a].total.keys, m_nodes[b].pattern);
    };
    for (auto id = static_cast<PatternId>(m_nodes.size() - 1); id != RootPattern; --id) {
        Node& node = m_nodes[id];
        if (node.total.keys == 0)
            continue;
        const PatternId parentId = node.parent;
        Node& parent = m_nodes[parentId];
        parent.total += node.total;
        parent.withoutTtl += node.withoutTtl;
        for (size_t type = 0; type < TypeFamilyCount; ++type)
            parent.byType[type] += node.byType[type];

        const PatternId shown = node.own.keys == 0 && node.children.size() == 1 ? node.children[0] : id;
        m_nodes[shown].parent = parentId;
        parent.children.push_back(shown);
        std::ranges::sort(node.children, heavier);
    }
    std::ranges::sort(m_nodes[RootPattern].children, heavier);
}

PatternId PatternTree::counterpart(const PatternTrie& other, PatternId id) const
{
    const std::vector<PatternId> wanted = other.path(id);
    const auto isSameStep = [&](PatternId ours, PatternId theirs) {
        return m_trie->node(ours).segment == other.node(theirs).segment;
    };
    const auto leadsThere = [&](PatternId candidate) {
        const std::vector<PatternId> path = m_trie->path(candidate);
        return path.size() <= wanted.size() && std::equal(path.begin(), path.end(), wanted.begin(), isSameStep);
    };
    for (PatternId found = RootPattern;;) {
        const std::vector<PatternId>& children = m_nodes[found].children;
        const auto child = std::ranges::find_if(children, leadsThere);
        if (child == children.end())
            return found;
        found = *child;
    }
}

std::vector<PatternId> PatternTree::heaviestFamilies(size_t count) const
{
    TopN<std::pair<int64_t, int64_t>, PatternId> heaviest(count);
    for (PatternId id = 1; id < m_nodes.size(); ++id) {
        const Node& node = m_nodes[id];
        if (node.own.keys > 1)
            heaviest.offer({node.own.bytes, node.own.keys}, id);
    }
    return heaviest.items();
}

} // namespace kc
