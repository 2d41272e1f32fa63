#include "core/keys/notebook.h"

#include <algorithm>
#include <array>

namespace kc {
namespace {

constexpr size_t IndexedBytes = 64;

} // namespace

NoteBook::NoteBook(Notes notes)
    : m_notes(std::move(notes))
{
    for (const auto& [target, note] : m_notes) {
        size_t node = 0;
        for (const char byte : std::string_view(target.start()).substr(0, IndexedBytes)) {
            if (!m_nodes[node].nextBytes.contains(byte)) {
                m_nodes[node].nextBytes += byte;
                m_nodes[node].nextNodes.push_back(m_nodes.size());
                m_nodes.emplace_back();
            }
            node = m_nodes[node].nextNodes[m_nodes[node].nextBytes.find(byte)];
        }
        m_nodes[node].entries.push_back({&target, &note, target.isPattern() ? target.fixedBytes() : SIZE_MAX});
        if (!note.owner.empty())
            m_owners.emplace_back(note.owner);
    }
    std::ranges::sort(m_owners);
    m_owners.erase(std::ranges::unique(m_owners).begin(), m_owners.end());
}

Note NoteBook::on(const NoteTarget& target) const
{
    const auto found = m_notes.find(target);
    return found == m_notes.end() ? Note() : found->second;
}

NoteView NoteBook::about(int database, std::string_view name) const
{
    NoteView view;
    std::array<size_t, 3> closest{};
    const auto take = [&](const Entry& entry) {
        const auto offer = [&](size_t field, std::string_view& text, const std::string& offered) {
            if (!offered.empty() && entry.closeness >= closest[field]) {
                closest[field] = entry.closeness;
                text = offered;
            }
        };
        offer(0, view.owner, entry.note->owner);
        offer(1, view.endpoint, entry.note->endpoint);
        offer(2, view.text, entry.note->text);
        view.accepted = view.accepted || entry.note->accepted;
    };
    const Node* node = m_nodes.data();
    for (size_t depth = 0;; ++depth) {
        for (const Entry& entry : node->entries) {
            if (entry.target->matches(database, name))
                take(entry);
        }
        const auto next = depth < name.size() ? std::ranges::find(node->nextBytes, name[depth]) : node->nextBytes.end();
        if (next == node->nextBytes.end())
            return view;
        node = &m_nodes[node->nextNodes[static_cast<size_t>(next - node->nextBytes.begin())]];
    }
}

} // namespace kc
