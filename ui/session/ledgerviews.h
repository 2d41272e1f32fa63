#pragma once

#include "core/worklist/activitysources.h"
#include "ui/base/refresher.h"

namespace kc::ui {

// Derives what the pages show from a ledger that may still be filling. Each value is null until it is first ready.
class LedgerViews : public QObject {
    Q_OBJECT
public:
    void setLedger(std::shared_ptr<Ledger> ledger);
    void setHeat(const HotRanking& ranking);
    void setEvidence(std::shared_ptr<const EvidenceByKey> evidence, std::shared_ptr<const TriageReport> triage);
    const ActivitySources& activity() const { return m_activity; }
    void setNotes(std::shared_ptr<const NoteBook> notes);
    const std::shared_ptr<const NoteBook>& notes() const { return m_notes; }
    void setQuery(const KeyQuery& query);
    const KeyQuery& query() const { return m_query; }

    void catchUpSoon();
    void catchUpIfChanged();
    void catchUpNow();
    bool isCurrent() const;
    // Work that any thread may run, to get the keys as they are by then.
    Refresher<KeyView>::Compute prepareKeys() const;

    const std::shared_ptr<const Totals>& totals() const { return m_totals.value(); }
    const std::shared_ptr<const PatternTree>& tree() const { return m_tree.value(); }
    const std::shared_ptr<const KeyView>& keys() const { return m_keys.value(); }

signals:
    void queryChanged();
    void notesChanged();
    void totalsChanged();
    void treeChanged();
    void keysChanged();

private:
    Refresher<Totals>::Compute prepareTotals() const;
    Refresher<PatternTree>::Compute prepareTree() const;

    std::shared_ptr<Ledger> m_ledger;
    uint64_t m_revision = 0;
    KeyQuery m_query;
    ActivitySources m_activity;
    std::shared_ptr<const NoteBook> m_notes = std::make_shared<NoteBook>();
    Refresher<Totals> m_totals{[this] { return prepareTotals(); }, [this] { emit totalsChanged(); }};
    Refresher<PatternTree> m_tree{[this] { return prepareTree(); }, [this] { emit treeChanged(); }};
    Refresher<KeyView> m_keys{[this] { return prepareKeys(); }, [this] { emit keysChanged(); }};
};

} // namespace kc::ui
