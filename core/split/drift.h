#pragma once

#include "core/split/session.h"

namespace kc {

// Which side has moved since the marker said “done”. A source that is missing has not: it is never the truth.
struct Drift {
    std::vector<std::string> movedAlone; // sources that were written while their parts were not
    std::vector<std::string> conflicts;  // both were written, and they differ
    std::vector<std::string> vanished;   // parts that are gone before their time, while their source is intact
    Baseline sources;                    // as they are now
};

// Any differences go into the report.
Result<Drift> assessDrift(Session& session);
// Fails if the source holds a write that the parts lack.
Status checkSourceAtRest(Session& session, const Drift& drift);

std::vector<std::string> vanishedParts(const PartSet& set, const Baseline& baseline, int64_t timeMs);
QString vanishedText(const std::vector<std::string>& parts);
// These ask what to do about vanished parts, and do it. The last is for while both sides are written, and says
// whether they are equal.
Result<Drift> assessWithAllParts(Session& session);
Status checkAllPartsAreThere(Session& session);
Result<bool> compareWithAllParts(Session& session);

Result<bool> havePartsMoved(Session& session, std::span<const PartSet> sets, const Baseline& baseline);

} // namespace kc
