#include "ui/session/ledgerviews.h"

namespace kc::ui {

void LedgerViews::setLedger(std::shared_ptr<Ledger> ledger)
{
    discard(std::exchange(m_ledger, std::move(ledger)));
    m_totals.reset();
    m_tree.reset();
    m_keys.reset();
    catchUpNow();
}

void LedgerViews::setHeat(const HotRanking& ranking)
{
    m_activity.heat = ranking;
    if (m_ledger)
        m_keys.refreshSoon();
}

void LedgerViews::setEvidence(std::shared_ptr<const EvidenceByKey> evidence, std::shared_ptr<const TriageReport> triage)
{
    m_activity.triage = std::move(triage);
    m_activity.evidence = std::move(evidence);
    if (m_ledger)
        m_keys.refreshSoon();
}

void LedgerViews::setNotes(std::shared_ptr<const NoteBook> notes)
{
    if (notes->notes() == m_notes->notes())
        return;
    m_notes = std::move(notes);
    if (m_ledger)
        m_keys.refreshNow();
    emit notesChanged();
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
    return [ledger = m_ledger, query = m_query, sources = m_activity, notes = m_notes](const std::stop_token& stop) {
        auto [keys, activities] = sources.joinTo(*ledger);
        return runQuery(std::move(keys), query, {std::move(activities), notes}, stop);
    };
}

} // namespace kc::ui
