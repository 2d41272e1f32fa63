#pragma once

#include "core/triage/heatreading.h"

namespace kc {

// What one source says of a whole deployment.
struct HeatSurvey {
    HeatSource source = HeatSource::HotKeys;
    std::vector<HeatReading> readings; // hottest first
    QStringList notes;
    QStringList gaps; // nodes that it could not measure
};

// Asks every node at once. It fails only if none answers.
Result<HeatSurvey> surveyHeat(const Deployment& deployment, HeatSource source, const HeatOptions& options,
                              JobControl& control);

// Finds the nodes first. With no source given it takes the first that the servers have: HOTKEYS, which is cheap and
// names keys; then LFU counters, which take a scan; then slots, which name no key.
Result<HeatSurvey> surveyHeat(const Endpoint& endpoint, std::optional<HeatSource> source, const HeatOptions& options,
                              JobControl& control);

} // namespace kc
