#pragma once

#include "core/transfer/keyreader.h"

namespace kc::remedy {

// How many elements of unknown size to take next: few at first, then as many as the pacer and a small reply allow.
class Stride {
public:
    explicit Stride(const Link& link, const KeyProbe& key = {})
        : m_link(link)
        , m_meanBytes(static_cast<size_t>(key.bytes / std::max<int64_t>(key.length, 1)))
    {
    }

    int64_t next() const { return static_cast<int64_t>(std::min(m_most, m_link.unitsPerBatch(*m_cost))); }
    const SharedCost& cost() const { return m_cost; }

    void learn(size_t elements, size_t bytes)
    {
        // Large elements can stand together, where no earlier slice warns of them.
        constexpr size_t MostElements = 200;
        bytes = std::max(bytes, elements * m_meanBytes);
        m_most = std::clamp<size_t>(m_link.bytesPerBatch() * (elements + 1) / (bytes + 1), 1,
                                    std::min(2 * m_most, MostElements));
    }

private:
    const Link& m_link;
    size_t m_meanBytes;
    SharedCost m_cost = std::make_shared<UnitCost>(2us);
    size_t m_most = 2;
};

} // namespace kc::remedy
