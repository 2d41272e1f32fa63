#pragma once

#include "core/keys/note.h"

#include <map>

namespace kc {

// The notes of one connection. Finding a key's takes a walk along its name, however many notes there are.
class NoteBook {
public:
    using Notes = std::map<NoteTarget, Note>;

    explicit NoteBook(Notes notes = {});
    Q_DISABLE_COPY_MOVE(NoteBook)

    const Notes& notes() const { return m_notes; }
    Note on(const NoteTarget& target) const;                                 // empty if there is none
    const std::vector<std::string_view>& owners() const { return m_owners; } // sorted, each once

    // Each text comes from the key's own note, or else from the matching pattern that fixes the most bytes and has one.
    // The key is accepted if any of them says so.
    NoteView about(int database, std::string_view name) const;

private:
    struct Entry {
        const NoteTarget* target;
        const Note* note;
        size_t closeness;
    };
    // One byte of the starts of the targets.
    struct Node {
        std::string nextBytes;
        std::vector<size_t> nextNodes;
        std::vector<Entry> entries;
    };

    Notes m_notes;
    std::vector<Node> m_nodes{1};
    std::vector<std::string_view> m_owners;
};

} // namespace kc
