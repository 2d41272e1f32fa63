#pragma once

#include "core/movers/expiry.h"
#include "core/movers/mover.h"

namespace kc {

// Longer than the application's deadline, as what it sent just before must have time to arrive.
inline Seconds waitOutTime(const SplitPlan& plan)
{
    return 1.5 * std::chrono::milliseconds(plan.deadlineMs);
}

// What a preview and every step work with: the deployment, seen through one plan.
class Site {
public:
    Site(const Endpoint& endpoint, const SplitPlan& plan, Pace pace, JobControl& control,
         Guarded<SplitProgress>& progress);
    Q_DISABLE_COPY_MOVE(Site)
    ~Site() = default;

    // Fails for a replica.
    Status open();
    QStringList serverIds() const;

    const SplitPlan& plan() const { return m_layout.plan(); }
    const Layout& layout() const { return m_layout; }
    Meter& meter() { return m_meter; }
    Link& link() { return m_link; }
    KeyReader& reader() { return m_reader; }
    Catalog& catalog() { return m_catalog; }
    Expiries& expiries() { return m_expiries; }
    Mover& mover() { return *m_mover; }

    // Fails if a source cannot take part: its parts' names are taken, or dual writes could not reach them.
    Status checkUsable(const PartSet& set) const;
    size_t sourcesPerPage() const;

private:
    Layout m_layout;
    Meter m_meter;
    Link m_link;
    KeyReader m_reader{m_link};
    Catalog m_catalog{m_reader, m_layout};
    Expiries m_expiries{m_reader, m_layout};
    std::unique_ptr<Mover> m_mover = Mover::create(m_reader, m_catalog, m_layout);
};

} // namespace kc
