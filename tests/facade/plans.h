#pragma once

#include "core/facade/facade.h"

namespace kc::test {

struct Sample {
    SplitPlan plan;
    FacadeForm form = FacadeForm::FollowsMarker;
};

// Code for all of these is compiled at once, so each has a source of its own.
const std::map<QString, Sample>& samples();

// Those that between them cover every strategy, in both modes where it has two.
QStringList everyStrategy();

} // namespace kc::test
