#pragma once

#include "core/plan/plan.h"

#include <QStringList>

namespace kc::test {

// A kind of key and a way to split it.
struct Workload {
    QString name;
    SplitPlan plan;
    QStringList flags; // that ask `split plan` for its strategy
};

// Every strategy that the harness's writers know, in each mode that it has.
const std::vector<Workload>& workloads();
const Workload& workloadNamed(const QString& name);

} // namespace kc::test
