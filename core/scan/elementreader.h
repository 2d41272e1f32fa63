#pragma once

#include "core/keys/keyfacts.h"
#include "core/redis/pipeline.h"

#include <deque>

namespace kc {

// A field, member, item, stream entry or slice of a string.
struct ScannedElement {
    std::string name;  // a field, a member, a position or an entry's id
    std::string value; // a value, a score, an item or an entry's fields
    int64_t nameLength = 0;
    int64_t valueLength = 0; // both as on the server; the strings above may be shorter
};

// Reads one key from start to end in slices that do not block the server.
//
// COUNT bounds elements, not bytes, so each slice is sized by the elements of the last one. A hash's values can be
// measured without being read, so there a huge one is left on the server.
class ElementReader {
public:
    static constexpr int64_t StringSlice = 16 * KiB;
    static constexpr int64_t LargestValueRead = 64 * KiB;

    enum class Want { Contents, Lengths };

    ElementReader(Pipeline& pipeline, std::string key, const KeyFacts& facts, Want want);

    // Up to about `most` elements. May be empty before the end.
    Result<std::vector<ScannedElement>> next(size_t most);
    bool atEnd() const { return m_sourceDone && m_fields.empty(); }

private:
    using Elements = std::vector<ScannedElement>;

    Status ask(const Batch& batch, size_t units, const std::function<void(ReplyIterator)>& onReplies);
    Status readString(Elements& out);
    Status readList(size_t count, Elements& out);
    Status readStream(size_t count, Elements& out);
    Status readByCursor(size_t count, Elements& out);
    Status readHash(size_t count, Elements& out);
    Status listFields(size_t count);
    Status fetchValues(Elements& fields);

    Pipeline& m_pipeline;
    std::string m_key;
    KeyFacts m_facts;
    Want m_want;
    UnitCost m_cost{500ns};
    size_t m_count;
    int64_t m_position = 0;
    std::string m_cursor = "0";
    bool m_sourceDone = false;
    bool m_canListFields = true;
    std::deque<std::string> m_fields; // listed, but not yet given out
};

} // namespace kc
