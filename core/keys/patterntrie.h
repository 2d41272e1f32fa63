#pragma once

#include "core/keys/keytable.h"
#include "core/keys/segments.h"

#include <QtGlobal>
#include <absl/container/flat_hash_map.h>

#include <deque>

namespace kc {

using PatternId = uint32_t;
constexpr PatternId RootPattern = 0;

// Sends each name to one pattern, such as "user:*:profile", in memory that does not grow with the number of keys.
//
// Ids that look like ids fold into "*" by their shape. Those that do not (user names, slugs) show as a level with
// very many different values: a sample of the keys finds such levels, and there only the values that are frequent or
// heavy keep a pattern of their own. A value is admitted or refused once and for all, so totals stay exact.
class PatternTrie {
public:
    struct Node {
        PatternId parent = RootPattern;
        std::string segment; // with its ids folded
        uint32_t children = 0;
        bool closed = false; // further values go to "*"
    };

    explicit PatternTrie(const KeyTable& keys);
    Q_DISABLE_COPY_MOVE(PatternTrie)

    size_t size() const { return m_nodes.size(); }
    const Node& node(PatternId id) const { return m_nodes[id]; }

    // Finds the name's pattern, adding patterns as needed. Calls visit(pattern, segment) for each level.
    template <typename Visit>
    PatternId classify(std::string_view name, const Visit& visit)
    {
        PatternId id = RootPattern;
        for (Segments segments(name); !segments.atEnd();) {
            const std::string_view segment = segments.next();
            const PatternId child = childFor(id, segment, segments.separator());
            if (child == id)
                break;
            id = child;
            visit(id, segment);
        }
        return id;
    }

    // The patterns from the root's child down to this one.
    std::vector<PatternId> path(PatternId id) const;

    // Whether classify() would take the name through every pattern of `path`.
    bool follows(std::string_view name, const std::vector<PatternId>& path, std::string& buffer) const;

private:
    struct Sample;

    void learn(PatternId parent, std::vector<Sample>& samples);
    PatternId childFor(PatternId parent, std::string_view segment, std::string_view separator);
    std::optional<PatternId> find(PatternId parent, std::string_view segment) const;
    PatternId add(PatternId parent, std::string_view segment);

    std::deque<Node> m_nodes{1}; // a deque, because the index views the segments
    absl::flat_hash_map<std::pair<PatternId, std::string_view>, PatternId> m_index;
    std::string m_buffer;
};

} // namespace kc
