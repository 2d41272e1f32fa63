#include "tests/faults/audit.h"

#include "core/base/text.h"

namespace kc::test {
namespace {

constexpr auto BystanderValue = "not the job's";
// A migration restarts a key's clock, so expiries drift. Those that the writers choose lie minutes apart.
constexpr int64_t ExpiryToleranceMs = 2000;

// Says whether it was there.
bool takeOut(Content& content, const std::string& text)
{
    const auto whole = content.find(Whole);
    const size_t place = whole == content.end() ? std::string::npos : whole->second.find(text);
    if (place == std::string::npos)
        return content.erase(text) > 0;
    if (whole->second.erase(place, text.size() + 1).empty())
        content.erase(whole);
    return true;
}

} // namespace

Audit::Audit(World& world)
    : m_world(world)
    , m_client(world.stage)
    , m_bystanders{world.shape.layout().partKey(world.sources.front(), "notes"), world.sources.front() + "-text"}
{
    for (const std::string& key : m_bystanders)
        m_client.call({"set", key, BystanderValue});
}

MarkerState Audit::check(bool arePartsReady)
{
    const std::scoped_lock lock(m_world.mutex);
    const MarkerState marker = readMarker(m_client, m_world.plan());
    for (const std::string& source : m_world.sources) {
        if (marker <= MarkerState::Split)
            checkSide(source, false);
        if (marker >= MarkerState::Split || arePartsReady)
            checkSide(source, true);
    }
    checkOthersKeys();
    return marker;
}

void Audit::checkSide(const std::string& source, bool ofParts)
{
    settleExpiries(m_world);
    Content content = ofParts ? m_world.shape.contentOfParts(m_client, source) : m_client.contentOf(source);
    std::map<std::string, std::optional<int64_t>> expiries;
    for (const std::string& key : ofParts ? m_world.shape.partKeys(m_client, source) : Words(1, source))
        expiries[key] = m_client.expiryOf(key);
    KeyModel& model = m_world.model[source];
    if (model.expiryMs != NoExpiry && model.expiryMs <= unixMs())
        return checkSide(source, ofParts); // it expired while it was read

    if (!m_world.stray.empty())
        takeOut(content, m_world.stray);
    model.observe(content, (ofParts ? "the parts of " : "") + printable(source));
    for (const auto& [key, expiryMs] : expiries) {
        if (expiryMs && !content.empty() && std::abs(*expiryMs - model.expiryMs) > ExpiryToleranceMs)
            throw Violation(QString("%1 expires at %2, but %3 was acknowledged")
                                .arg(printable(key))
                                .arg(*expiryMs)
                                .arg(model.expiryMs));
    }
}

void Audit::checkOthersKeys()
{
    for (const std::string& key : m_bystanders) {
        if (m_client.contentOf(key) != Content{{Whole, BystanderValue}} || m_client.expiryOf(key) != NoExpiry)
            throw Violation(printable(key) + " is not the job's, and was changed");
    }
    if (m_world.stray.empty())
        return;
    const auto holdsStray = [this](const std::string& key) {
        Content content = m_client.contentOf(key);
        return takeOut(content, m_world.stray);
    };
    if (std::ranges::none_of(m_world.stage.allKeys(), holdsStray))
        throw Violation("what a writer that ignores the marker wrote was destroyed");
}

void Audit::checkLeftovers(Phase phase)
{
    const std::scoped_lock lock(m_world.mutex);
    std::set<std::string> allowed(m_bystanders.begin(), m_bystanders.end());
    if (phase == Phase::Purged)
        allowed.insert({markerKey(m_world.plan()), "keycleave:families"});
    for (const std::string& source : m_world.sources) {
        for (const std::string& key :
             phase == Phase::Purged ? m_world.shape.partKeys(m_client, source) : std::vector{source})
            allowed.insert(key);
    }
    for (const std::string& key : m_world.stage.allKeys()) {
        // After a stray write, one side stays parked.
        const bool isKept = !m_world.stray.empty() && key != markerKey(m_world.plan())
            && (key.starts_with("keycleave:") || key == m_world.sources.front());
        if (!allowed.contains(key) && !isKept)
            throw Violation(printable(key) + " was left behind");
    }
}

} // namespace kc::test
