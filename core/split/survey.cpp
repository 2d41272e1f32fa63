#include "core/split/survey.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/split/marker.h"
#include "core/transfer/bulkwriter.h"
#include "core/transfer/family.h"
#include "core/transfer/guard.h"

#include <QObject>

namespace kc {
namespace {

constexpr size_t SampledSources = 200;
constexpr int64_t QuickSample = 5000;
constexpr auto LongestFullRead = 20s;
constexpr size_t MostCollisionsShown = 20;
constexpr int64_t KeyOverhead = 100;

struct Size {
    int64_t length = 0;
    int64_t bytes = 0;
};

class Surveyor {
public:
    Surveyor(Site& site, const JobLimits& limits, SurveyDepth depth)
        : m_site(site)
        , m_depth(depth)
    {
        preview().plan = site.plan();
        preview().limits = limits;
        preview().serverIds = site.serverIds();
        preview().isCluster = site.link().deployment().isCluster();
    }

    Result<Survey> run()
    {
        if (m_site.link().isReadOnly())
            block(readOnlyConnection());
        KC_LET(sources, findSources());
        KC_TRY(checkOtherJobs(sources));
        KC_LET(sets, sample(sources));
        KC_TRY(measure(sets));
        KC_TRY(checkNames(sets));
        KC_TRY(checkRoom(sets));
        return std::move(m_survey);
    }

private:
    SplitPreview& preview() { return m_survey.preview; }
    const SplitPlan& plan() const { return m_site.plan(); }
    void block(Error error) { preview().blockers.push_back(std::move(error)); }

    Result<std::vector<std::string>> findSources()
    {
        if (!plan().isFamily)
            return std::vector{plan().source};
        KC_LET(scan, scanFamily(m_site.link(), m_site.layout()));
        preview().collisions = std::move(scan.someParts);
        return std::move(scan.sources);
    }

    Status checkOtherJobs(const std::vector<std::string>& sources)
    {
        if (plan().isFamily)
            KC_TRY(checkNoOtherJob(m_site.reader(), {&plan().source, 1}));
        return checkNoOtherJob(m_site.reader(), sources);
    }

    Result<std::vector<PartSet>> sample(const std::vector<std::string>& sources)
    {
        const size_t count = std::min({sources.size(), SampledSources, 10 * m_site.sourcesPerPage()});
        std::vector<std::string> some;
        for (size_t i = 0; i < count; ++i)
            some.push_back(sources[i * sources.size() / count]);
        KC_LET(sets, m_site.catalog().list(some));
        if (!plan().isFamily && sets[0].source.exists() && sets[0].source.type != plan().type)
            KC_TRY(checkSplittable(sets[0].source.type).and_then([&] { return m_site.checkUsable({sets[0].source}); }));
        std::erase_if(sets, [&](const PartSet& set) { return set.source.type != plan().type; });
        if (sets.empty())
            return fail(missingKey(plan().source, plan().isFamily));
        preview().sources = std::ssize(sources) * std::ssize(sets) / static_cast<int64_t>(count);
        preview().isSampled = count < sources.size();
        return std::move(sets);
    }

    Status measure(const std::vector<PartSet>& sets)
    {
        const KeyType partType = m_site.layout().partType();
        const bool canSample = allowsDualWrites(plan().type) && m_site.layout().isFixed();
        const TimePoint start = now();
        int64_t elements = 0;
        const auto add = [&](size_t, const std::string& label, const Element& element) {
            const auto [size, isNew] = m_sizes.try_emplace(label);
            if (isNew)
                m_labels.push_back(label);
            size->second.length += partType == KeyType::String ? std::ssize(element.name) : 1;
            size->second.bytes += modelledBytes(partType, element);
            ++elements;
        };
        bool hasEnough = false;
        const auto checkEnough = [&]() -> Status {
            if (std::ssize(m_labels) > SplitPlan::MostParts)
                return fail(Error::Kind::Invalid,
                            QObject::tr("This would make more than %1 parts. Make them larger.")
                                .arg(formatCount(SplitPlan::MostParts)));
            hasEnough =
                canSample && (m_depth == SurveyDepth::Quick ? elements >= QuickSample : since(start) > LongestFullRead);
            return hasEnough ? fail(Error::Kind::Stopped, {}) : Status();
        };
        m_site.meter().setActivity(QObject::tr("Reading the source"));
        Status read = m_site.mover().cut(sourcesOf(sets), add, checkEnough);
        // In a family such a key is counted as failed, and the others are still copied.
        const bool isOneKeysFault = !read && plan().isFamily && read.error().kind == Error::Kind::Changed;
        if (isOneKeysFault && m_depth == SurveyDepth::Full)
            preview().warnings << read.error().message;
        if (!hasEnough && !(isOneKeysFault && (elements > 0 || m_depth == SurveyDepth::Quick)))
            KC_TRY(read);

        int64_t length = 0;
        for (const PartSet& set : sets)
            length += set.source.length;
        m_scale = (hasEnough ? static_cast<double>(length) / static_cast<double>(elements) : 1)
            / static_cast<double>(sets.size());
        preview().isSampled = preview().isSampled || (hasEnough && elements < length);
        preview().length = length * preview().sources / std::ssize(sets);
        m_survey.elementsPerSecond =
            static_cast<double>(hasEnough ? elements : length) / std::max<Seconds>(since(start), 1ms).count();
        if (m_site.layout().isFixed())
            m_labels = m_site.layout().fixedLabels();
        else if (plan().strategy == Strategy::Periods)
            std::ranges::sort(m_labels);
        return {};
    }

    Status checkNames(std::vector<PartSet>& sets)
    {
        std::vector<std::string>& collisions = preview().collisions;
        const std::string& source = sets[0].source.key;
        std::vector<std::string> names;
        for (const std::string& label : m_labels) {
            KC_TRY(m_site.layout().checkPartKey(source, names.emplace_back(m_site.layout().partKey(source, label))));
        }
        if (!m_site.layout().isFixed())
            names.push_back(m_site.layout().manifestKey(source));
        KC_LET(probes,
               m_site.reader().probe(plan().isFamily && !collisions.empty() ? std::vector<std::string>() : names));
        for (const KeyProbe& probe : probes) {
            if (probe.exists() && collisions.size() < MostCollisionsShown)
                collisions.push_back(probe.key);
        }
        for (PartSet set : sets) {
            set.strangers.clear();
            KC_TRY(m_site.checkUsable(set));
        }
        return collisions.empty() ? Status() : adopt();
    }

    Status adopt()
    {
        const std::string first = preview().collisions[0];
        if (!preview().limits.adoptsParts) {
            Error taken = takenName(first);
            if (allowsDualWrites(plan().type))
                taken.message += QObject::tr(" If the application's own dual writes made it, have the job adopt it.");
            block(taken);
            return {};
        }
        m_site.meter().setActivity(QObject::tr("Checking the parts that exist"));
        KC_LET(sources, findSources());
        for (size_t at = 0; at < sources.size(); at += m_site.sourcesPerPage()) {
            KC_LET(sets,
                   m_site.catalog().list(
                       std::span(sources).subspan(at, std::min(m_site.sourcesPerPage(), sources.size() - at))));
            std::erase_if(sets, [](const PartSet& set) { return set.keys().empty() && set.strangers.empty(); });
            const bool fits = !std::ranges::any_of(sets, [&](const PartSet& set) { return !m_site.checkUsable(set); });
            KC_LET(isClean, fits && (plan().isFamily || !sets.empty()) ? m_site.mover().canAdopt(sets) : false);
            if (!isClean) {
                block({Error::Kind::Changed,
                       QObject::tr("The keys that exist, such as “%1”, cannot be adopted: they hold something other "
                                   "than their share of the source's elements. They were left alone.")
                           .arg(nameLabel(first))});
                return {};
            }
            for (size_t i = 0; !plan().isFamily && m_site.layout().isFixed() && i < sets[0].parts.size(); ++i) {
                if (sets[0].parts[i].exists())
                    m_survey.adoptedLabels.push_back(sets[0].labels[i]);
            }
        }
        return {};
    }

    // A family's other keys are taken to fall on the nodes as its sample does.
    Status checkRoom(const std::vector<PartSet>& sets)
    {
        std::map<Link::Primary*, NodePreview> nodes;
        SlotSet usedSlots;
        const double weight = static_cast<double>(preview().sources) / static_cast<double>(sets.size());
        for (const std::string& label : m_labels) {
            const auto size = m_sizes.find(label);
            for (size_t i = 0; i < sets.size() && size != m_sizes.end(); ++i) {
                const std::string key = m_site.layout().partKey(sets[i].source.key, label);
                KC_LET(primary, m_site.link().primaryOf(key));
                const auto scaled = [&](int64_t amount) { return std::llround(static_cast<double>(amount) * m_scale); };
                const PartPreview part{key, scaled(size->second.length),
                                       scaled(size->second.bytes) + KeyOverhead + std::ssize(key), slotOf(key),
                                       primary->name};
                usedSlots.set(part.slot);
                ++nodes[primary].parts;
                nodes[primary].extraBytes += std::llround(static_cast<double>(part.bytes) * weight);
                if (i == 0)
                    preview().parts.push_back(part);
            }
        }
        preview().slotCount = preview().isCluster ? usedSlots.count() : 1;
        for (auto& [primary, node] : nodes) {
            KC_LET(replies, m_site.link().askNode(*primary, Batch({"INFO", "memory"})));
            Info info;
            info.add(replies.front().text());
            const Room room = Room::of(info, preview().limits);
            if (Status fits = room.check(primary->name, node.extraBytes); !fits)
                block(fits.error());
            preview().extraBytes += node.extraBytes;
            preview().nodes.push_back({primary->name, std::llround(static_cast<double>(node.parts) * weight),
                                       node.extraBytes, room.used, room.limit});
        }
        std::ranges::sort(preview().nodes, {}, &NodePreview::name);
        return {};
    }

    Site& m_site;
    SurveyDepth m_depth;
    Survey m_survey;
    std::vector<std::string> m_labels;
    absl::flat_hash_map<std::string, Size> m_sizes;
    double m_scale = 1; // from what was read to one source
};

} // namespace

Result<Survey> surveySite(Site& site, const JobLimits& limits, SurveyDepth depth)
{
    site.catalog().setRecordKey({});
    return Surveyor(site, limits, depth).run();
}

Error missingKey(std::string_view key, bool isFamily)
{
    return {Error::Kind::Changed,
            (isFamily ? QObject::tr("No key matches “%1”. Check the pattern and the database; * stands for no colon.")
                      : QObject::tr("The key “%1” does not exist. Check its name and its database."))
                .arg(nameLabel(key))};
}

} // namespace kc
