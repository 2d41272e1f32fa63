#pragma once

#include "core/split/session.h"

namespace kc {

// Finds the job's marker and takes on its state, or makes it; for a step that writes, takes the lease too.
Status attach(Session& session, Step step);

// Each can be run again from any point at which it was cut off.
Status runCopy(Session& session);
Status runVerify(Session& session);
Status runSwitch(Session& session);
Status runRetire(Session& session);
Status runPurge(Session& session);
Status runRollback(Session& session);
Status runObserve(Session& session);

// "1,000,000 fields in 256 parts"
QString amountText(const SplitPlan& plan, const Comparison& comparison);
QString differencesText(const Comparison& comparison);

} // namespace kc
