#include "ui/session/ledgerviews.h"

namespace kc::ui {

namespace {

// Under one lock, since folding changes the ids.
std::pair<KeySnapshot, CallRates> snapshotWithCalls(Ledger& ledger, const std::vector<KeyHeat>& hotKeys)
{
    Ledger::Access access = ledger.access();
    CallRates calls;
    for (const KeyHeat& heat : hotKeys) {
        if (const auto id = access.find(heat.key.database, heat.key.name))
            calls[*id] = heat.calls();
    }
    return {access.snapshot(), std::move(calls)};
}

} // namespace

void LedgerViews::setLedger(std::shared_ptr<Ledger> ledger)
{
    discard(std::exchange(m_ledger, std::move(ledger)));
    m_totals.reset();
    m_tree.reset();
    m_keys.reset();
    catchUpNow();
}

void LedgerViews::setHotKeys(std::vector<KeyHeat> keys)
{
    m_hotKeys = std::move(keys);
    if (m_ledger)
        m_keys.refreshSoon();
}

void LedgerViews::setQuery(const KeyQuery& query)
{
    const KeyQuery before = std::exchange(m_query, query);
    if (before == query)
        return;
    if (m_ledger) {
        m_keys.refreshNow();
        if (before.thresholds != query.thresholds)
            m_totals.refreshNow();
    }
    emit queryChanged();
}

void LedgerViews::catchUpSoon()
{
    if (!m_ledger || std::exchange(m_revision, m_ledger->revision()) == m_revision)
        return;
    m_totals.refreshSoon();
    m_keys.refreshSoon();
    m_tree.refreshSoon();
}

void LedgerViews::catchUpIfChanged()
{
    if (m_ledger && m_ledger->revision() != m_revision)
        catchUpNow();
}

void LedgerViews::catchUpNow()
{
    if (!m_ledger)
        return;
    m_revision = m_ledger->revision();
    m_totals.refreshNow();
    m_keys.refreshNow();
    m_tree.refreshNow();
}

bool LedgerViews::isCurrent() const
{
    return m_totals.isCurrent() && m_tree.isCurrent() && m_keys.isCurrent();
}

Refresher<Totals>::Compute LedgerViews::prepareTotals() const
{
    return [ledger = m_ledger, thresholds = m_query.thresholds](const std::stop_token& stop) {
        return std::make_shared<const Totals>(Totals::of(*ledger->snapshot(), thresholds, stop));
    };
}

Refresher<PatternTree>::Compute LedgerViews::prepareTree() const
{
    return [ledger = m_ledger](const std::stop_token& stop) { return PatternTree::build(ledger->snapshot(), stop); };
}

Refresher<KeyView>::Compute LedgerViews::prepareKeys() const
{
    return [ledger = m_ledger, query = m_query, hotKeys = m_hotKeys](const std::stop_token& stop) {
        auto [keys, calls] = snapshotWithCalls(*ledger, hotKeys);
        return runQuery(std::move(keys), query, std::move(calls), stop);
    };
}

} // namespace kc::ui
