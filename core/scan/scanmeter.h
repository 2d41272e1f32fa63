#pragma once

#include "core/base/guarded.h"
#include "core/scan/scanprogress.h"

namespace kc {

// Gathers the progress of a scan's passes, from any thread.
class ScanMeter {
public:
    ScanProgress get() const { return m_progress.get(); }
    void update(const std::function<void(ScanProgress&)>& change) { m_progress.update(change); }

    // Shares are of all the keys: those that earlier rounds settled, and those that this one will.
    void beginRound(ScanProgress::Phase phase, int64_t expected, double settledShare, double roundShare);
    void advance(int64_t keys);
    void setWaitReason(const QString& node, const QString& reason);
    // Each text is kept once.
    void addNote(const QString& note);
    void addGap(const QString& gap);

private:
    Guarded<ScanProgress> m_progress; // its lock guards the rest too
    std::map<QString, QString> m_waitReasons;
    double m_settledShare = 0;
    double m_roundShare = 1;
    TimePoint m_rateMark;
    int64_t m_doneAtRateMark = 0;
};

} // namespace kc
