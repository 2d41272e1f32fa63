#include "core/keys/ledger.h"

namespace kc {

std::optional<KeyId> Ledger::Access::find(int database, std::string_view name) const
{
    const auto found = m_ledger.m_index.find(Identity::Name(database, name));
    return found == m_ledger.m_index.end() ? std::nullopt : std::optional(*found);
}

KeyId Ledger::Access::put(int database, std::string_view name, const KeyFacts& facts)
{
    const KeyId id = *m_ledger.m_index.lazy_emplace(Identity::Name(database, name), [&](const auto& construct) {
        construct(m_ledger.m_table.append(database, name, facts));
    });
    setFacts(id, facts);
    return id;
}

void Ledger::Access::setFacts(KeyId id, const KeyFacts& facts)
{
    m_ledger.m_table.setFacts(id, facts);
    m_ledger.noteChange();
}

KeySnapshot Ledger::snapshot()
{
    const std::scoped_lock lock(m_mutex);
    return m_table.snapshot();
}

} // namespace kc
