#pragma once

#include "core/base/topn.h"
#include "core/keys/patterntrie.h"
#include "core/keys/totals.h"

#include <stop_token>

namespace kc {

// One pattern of a tree, as a test of names that can outlive the tree.
struct PatternFilter {
    std::shared_ptr<const PatternTrie> trie;
    PatternId id = RootPattern;
    std::string pattern;

    bool operator==(const PatternFilter&) const = default;
};

// Where the memory went: the totals of a snapshot's keys, by pattern. Feeds the treemap and the prefix tree.
class PatternTree {
public:
    static constexpr size_t LargestCount = 24;

    struct Node {
        std::string pattern; // "user:*:" for a prefix, "user:*:cart" for whole names
        PatternId parent = RootPattern;
        std::vector<PatternId> children; // largest first; a chain of only children is skipped
        Tally total;                     // this pattern and all below it
        std::array<Tally, TypeFamilyCount> byType{};
        int64_t withoutTtl = 0;
        Tally own;                      // the keys whose names end here
        std::vector<ListedKey> largest; // of those

        KeyType mainType() const;
    };

    // Gives nothing if stopped, or if folded keys cannot be read back.
    static std::shared_ptr<const PatternTree> build(const KeySnapshot& keys, const std::stop_token& stop = {});

    const Node& node(PatternId id) const { return m_nodes[id]; }
    const std::shared_ptr<const PatternTrie>& trie() const { return m_trie; }
    PatternFilter filter(PatternId id) const { return {m_trie, id, m_nodes[id].pattern}; }

    // The deepest pattern of this tree that leads to one of another tree, so that a view keeps its place.
    PatternId counterpart(const PatternTrie& other, PatternId id) const;

    // The patterns of whole names with the most memory, leaving out those with only one key.
    std::vector<PatternId> heaviestFamilies(size_t count) const;

private:
    void link();

    std::shared_ptr<const PatternTrie> m_trie;
    std::vector<Node> m_nodes;
};

} // namespace kc
