#pragma once

#include "core/split/steprun.h"
#include "ui/base/celltable.h"
#include "ui/base/widgets.h"

namespace kc::ui {

// What a step found: its counts, its evidence and any differences.
class EvidenceView : public QWidget {
public:
    EvidenceView();

    // With no report, as after a restart, it shows what the job's history says of the step.
    void display(const JobRecord& job, Step step, const StepReport* report);

private:
    void showComparison(const std::optional<Comparison>& comparison, KeyType type);

    Figure* m_compared = new Figure("compared", QObject::tr("Compared"));
    Figure* m_parts = new Figure("comparedParts", QObject::tr("Parts"));
    Figure* m_differences = new Figure("differenceCount", QObject::tr("Differences"));
    QWidget* m_figures = makePanel(row({m_compared, m_parts, m_differences}));
    QLabel* m_family = makeHeading({});
    Callout* m_evidence = new Callout("evidence");
    CellTable* m_examples;
};

} // namespace kc::ui
