#include "core/split/site.h"

#include "core/keys/keylabels.h"
#include "core/transfer/target.h"

#include <QObject>

namespace kc {

Site::Site(const Endpoint& endpoint, const SplitPlan& plan, Pace pace, JobControl& control,
           Guarded<SplitProgress>& progress)
    : m_layout(plan)
    , m_meter(progress)
    , m_link(endpoint, plan.database, pace, control, m_meter)
{
}

Status Site::open()
{
    m_meter.setActivity(QObject::tr("Connecting"));
    KC_TRY(m_link.open());
    KC_TRY(checkTakesJobs(m_link.deployment()));
    return m_reader.prepare(markerKey(plan()), plan().database);
}

QStringList Site::serverIds() const
{
    return serverIdsOf(m_link, markerKey(plan()));
}

Status Site::checkUsable(const PartSet& set) const
{
    KC_TRY(set.checkNoStrangers());
    const std::string& source = set.source.key;
    if (set.source.exists() && set.source.type != plan().type)
        return fail(
            Error::Kind::Changed,
            QObject::tr("“%1” is now a %2, and the plan is for a %3. It was left alone.")
                .arg(nameLabel(source), typeLabel(set.source.type).toLower(), typeLabel(plan().type).toLower()));
    const auto isApart = [&](const KeyProbe& part) { return !m_link.sharesSlot(source, part.key); };
    if (plan().dualWrites
        && (std::ranges::any_of(set.parts, isApart)
            || (!m_layout.isFixed() && (isApart(set.manifest) || isApart({m_layout.partKey(source, "0")})))))
        return fail(Error::Kind::Changed,
                    QObject::tr("Dual writes need every part in the slot of “%1”, and this template spreads them. Use "
                                "quiet mode, or the template %2.")
                        .arg(nameLabel(source), printable(oneSlotTemplate(plan()))));
    return {};
}

size_t Site::sourcesPerPage() const
{
    constexpr size_t keysPerPage = 2000;
    constexpr size_t mostSources = 200;
    return std::clamp<size_t>(keysPerPage / (m_layout.fixedLabels().size() + 1), 1, mostSources);
}

} // namespace kc
