#include "core/keys/keylabels.h"
#include "core/plan/layout.h"
#include "core/remedy/steps.h"
#include "core/transfer/target.h"

namespace kc::remedy {
namespace {

Keys::iterator findPart(const SplitPlan& plan, Keys keys)
{
    const Layout layout(plan);
    if (plan.isFamily)
        return std::ranges::find_if(keys, [&](const std::string& key) { return layout.sourceOfPart(key).has_value(); });
    const std::string sample = layout.partKey(plan.source, "a");
    const std::string other = layout.partKey(plan.source, "b");
    const auto labelAt = static_cast<size_t>(std::ranges::mismatch(sample, other).in1 - sample.begin());
    return std::ranges::find_if(keys, [&](const std::string& key) {
        if (key.size() < sample.size() || !key.starts_with(std::string_view(sample).substr(0, labelAt)))
            return false;
        const std::string label = key.substr(labelAt, key.size() - sample.size() + 1);
        return layout.partKey(plan.source, label) == key
            && (!layout.isFixed() || std::ranges::contains(layout.fixedLabels(), label));
    });
}

} // namespace

// A marker does not say how its parts are named, so only the splits in this journal have theirs protected.
Status checkKeysAreFree(Workbench& bench, Keys keys)
{
    KC_TRY(checkNoOtherJob(bench.reader(), keys, bench.job().id));
    for (const JobRecord& split : journal::list().jobs) {
        if (split.plan.database != bench.plan().database || !split.nextStep())
            continue;
        const auto part = findPart(split.plan, keys);
        if (part == keys.end())
            continue;
        KC_LET(marker, bench.link().ask({"HMGET", markerKey(split.plan), "job"}));
        if (marker[0][0].text() == split.id.toStdString())
            return fail(Error::Kind::Denied,
                        QObject::tr("“%1” is a part of the split %2. Finish that job or roll it back first.")
                            .arg(nameLabel(*part), split.id));
    }
    return {};
}

} // namespace kc::remedy
