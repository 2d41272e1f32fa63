#include "core/triage/heatsurvey.h"

#include "core/base/parallel.h"
#include "core/topology/discovery.h"

namespace kc {
namespace {

struct Visit {
    const Node* node;
    const Shard* shard;
    NodeHeat heat;
    Status status;
};

// A replica's counters and slots would repeat its primary's, but its HOTKEYS shows the reads that it serves.
std::vector<Visit> visitsFor(const Deployment& deployment, HeatSource source)
{
    std::vector<Visit> visits;
    for (const Shard& shard : deployment.shards) {
        if (shard.owned.none())
            continue;
        visits.push_back({&shard.primary, &shard});
        for (const Node& replica : shard.replicas) {
            if (source == HeatSource::HotKeys && !replica.isKnownDown)
                visits.push_back({&replica, &shard});
        }
    }
    return visits;
}

Status measure(Visit& visit, HeatSource source, const HeatOptions& options, JobControl& control)
{
    if (!visit.node->state)
        return fail(visit.node->state.error());
    if (source == HeatSource::HotKeys)
        return readHotKeys(*visit.node, options, visit.heat, control);
    const auto read = source == HeatSource::Frequency ? scanFrequencies : readSlotLoad;
    return read(*visit.node, *visit.shard, options, visit.heat, control);
}

} // namespace

Result<HeatSurvey> surveyHeat(const Deployment& deployment, HeatSource source, const HeatOptions& options,
                              JobControl& control)
{
    std::vector<Visit> visits = visitsFor(deployment, source);
    forEachAtOnce(visits.size(), [&](size_t i) { visits[i].status = measure(visits[i], source, options, control); });

    HeatSurvey survey{source};
    Error failure{Error::Kind::Unavailable, QObject::tr("No node of this cluster serves any slot.")};
    bool isAnswered = false;
    for (Visit& visit : visits) {
        isAnswered = isAnswered || visit.status || !visit.heat.readings.empty();
        if (!visit.status) {
            survey.gaps << deployment.explain(*visit.node, visit.status.error());
            if (failure.kind != Error::Kind::Denied)
                failure = visit.status.error();
        }
        for (HeatReading& reading : visit.heat.readings) {
            reading.source = source;
            reading.node = visit.node->name;
            if (reading.key && deployment.isCluster())
                reading.slot = slotOf(*reading.key);
            survey.readings.push_back(std::move(reading));
        }
        survey.notes << visit.heat.notes;
    }
    if (!isAnswered)
        return fail(failure);
    survey.notes.removeDuplicates();
    std::ranges::stable_sort(survey.readings, std::greater(), [](const HeatReading& reading) {
        return std::tie(reading.cpuShare, reading.bytesPerSecond, reading.frequency, reading.keyCount);
    });
    return survey;
}

Result<HeatSurvey> surveyHeat(const Endpoint& endpoint, std::optional<HeatSource> source, const HeatOptions& options,
                              JobControl& control)
{
    KC_LET(deployment, discover(endpoint, control));
    QStringList reasons;
    for (const HeatSource tried : {HeatSource::HotKeys, HeatSource::Frequency, HeatSource::Slots}) {
        if (source ? tried != source : tried == HeatSource::Slots && !deployment.isCluster())
            continue;
        Result<HeatSurvey> survey = surveyHeat(deployment, tried, options, control);
        if (survey)
            survey->gaps << deployment.gaps;
        if (survey || survey.error().kind != Error::Kind::Denied)
            return survey;
        reasons << survey.error().message;
    }
    return fail(Error::Kind::Denied, reasons.join(u' '));
}

} // namespace kc
