#pragma once

#include <algorithm>
#include <vector>

namespace kc {

// Keeps the few highest-ranked items of a long stream.
template <typename Rank, typename Item>
class TopN {
public:
    explicit TopN(size_t limit)
        : m_limit(limit)
    {
    }

    // For items that are costly to make.
    bool wouldKeep(const Rank& rank) const { return m_heap.size() < m_limit || m_heap.front().first < rank; }

    void offer(const Rank& rank, const Item& item)
    {
        if (!wouldKeep(rank))
            return;
        if (m_heap.size() == m_limit) {
            std::ranges::pop_heap(m_heap, higher);
            m_heap.pop_back();
        }
        m_heap.emplace_back(rank, item);
        std::ranges::push_heap(m_heap, higher);
    }

    // Highest first.
    std::vector<Item> items() const
    {
        std::vector<Entry> entries = m_heap;
        std::ranges::sort_heap(entries, higher);
        std::vector<Item> sorted;
        sorted.reserve(entries.size());
        for (const Entry& entry : entries)
            sorted.push_back(entry.second);
        return sorted;
    }

private:
    using Entry = std::pair<Rank, Item>;
    static bool higher(const Entry& a, const Entry& b) { return b.first < a.first; }

    size_t m_limit;
    std::vector<Entry> m_heap;
};

} // namespace kc
