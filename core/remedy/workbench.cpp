#include "core/remedy/workbench.h"

#include "core/base/units.h"
#include "core/keys/keylabels.h"
#include "core/redis/servererror.h"
#include "core/transfer/family.h"
#include "core/transfer/target.h"

#include <ranges>

namespace kc::remedy {
namespace {

constexpr auto SaveInterval = 500ms;
constexpr int TriesAlone = 3;

} // namespace

Workbench::Workbench(RemedyRecord& job, std::vector<std::string> keys, const Endpoint& endpoint, Pace pace,
                     JobControl& control, Guarded<SplitProgress>& progress)
    : m_job(job)
    , m_keys(std::move(keys))
    , m_meter(progress)
    , m_link(endpoint, job.plan.database, pace, control, m_meter)
    , m_guard(m_link, job.limits, false)
    , m_lease(m_link, keyBeside(job.firstKey, "remedy:" + job.id.toStdString()), job.id)
{
    m_link.hooks() = hooksFor(m_guard, m_lease);
}

Status Workbench::open()
{
    m_lease.forget();
    m_meter.setActivity(QObject::tr("Connecting"));
    KC_TRY(m_link.open());
    if (plan().writesToServer())
        KC_TRY(checkTakesJobs(m_link.deployment()));
    return m_reader.prepare(m_lease.key(), plan().database);
}

std::string Workbench::parked(std::string_view key) const
{
    return parkedKey(key, m_job.id);
}

std::string Workbench::draft(std::string_view key) const
{
    return keyBeside(key, "draft:" + m_job.id.toStdString());
}

std::vector<std::string> Workbench::parked(Keys keys) const
{
    return keys | std::views::transform([this](std::string_view key) { return parked(key); })
        | std::ranges::to<std::vector>();
}

std::vector<std::string> Workbench::drafts(Keys keys) const
{
    return keys | std::views::transform([this](std::string_view key) { return draft(key); })
        | std::ranges::to<std::vector>();
}

Result<bool> Workbench::offers(Command command)
{
    KC_LET(primary, m_link.primaryOf(command.begin()[1]));
    KC_LET(replies, m_link.askNode(*primary, Batch(command)));
    if (replies.front().isError() && !isCommandRefused(replies.front()))
        return fail(m_link.failed(replies.front(), *command.begin()));
    return !replies.front().isError();
}

Result<bool> Workbench::canUnlink()
{
    if (!m_canUnlink) {
        KC_LET(isOffered, offers({"UNLINK", keyBeside(m_job.firstKey, "nothing:" + m_job.id.toStdString())}));
        m_canUnlink = isOffered;
    }
    return *m_canUnlink;
}

Status Workbench::forEach(size_t count, Access access, const std::function<void(Calls&, size_t)>& add,
                          const std::function<void(Answers&, size_t)>& take)
{
    const auto cost = std::make_shared<UnitCost>(5us);
    const bool isWrite = access == Access::Change && !m_link.isOutOfMemory();
    for (size_t first = 0; first < count;) {
        const size_t most = std::min(count, first + m_link.unitsPerBatch(*cost));
        Calls calls = m_link.calls();
        size_t end = first;
        while (end < most && calls.bytes() < m_link.bytesPerBatch())
            add(calls, end++);
        calls.costing(cost, end - first).toleratingErrors();
        KC_LET(answers, m_link.ask(std::move(calls), isWrite ? Link::Mode::Write : Link::Mode::Plain));
        for (; first < end; ++first)
            take(answers, first);
    }
    return {};
}

Result<std::vector<bool>> Workbench::exist(Keys keys)
{
    std::vector<bool> found;
    Status status;
    const auto take = [&](Answers& answers, size_t) {
        const Reply reply = answers.take();
        if (reply.isError())
            status = fail(m_link.failed(reply, "EXISTS"));
        found.push_back(reply.integer() == 1);
    };
    KC_TRY(forEach(keys.size(), Access::Read, [&](Calls& calls, size_t i) { calls.add({"EXISTS", keys[i]}); }, take));
    return status.transform([&] { return found; });
}

Status Workbench::checkRoom(const std::map<size_t, int64_t>& bytesBySlot)
{
    std::map<Link::Primary*, int64_t> needs;
    for (const auto& [slot, bytes] : bytesBySlot) {
        KC_LET(primary, m_link.primaryOfSlot(slot));
        needs[primary] += bytes;
    }
    for (const auto& [primary, bytes] : needs) {
        KC_LET(replies, m_link.askNode(*primary, Batch({"INFO", "memory"})));
        Info info;
        info.add(replies.front().text());
        KC_TRY(Room::of(info, m_job.limits).check(primary->name, bytes));
    }
    return {};
}

void Workbench::beginPass(const QString& activity)
{
    m_meter.setActivity(activity);
    if (m_keys.size() > 1)
        m_meter.countKeys(std::ssize(m_keys));
}

Status Workbench::forEachPage(const QString& activity, size_t pageSize, const OnPage& onPage,
                              const std::function<Status()>& beforeSave)
{
    beginPass(activity);
    m_meter.addKeys(state().position);
    for (TimePoint saved = now(); state().position < std::ssize(m_keys);) {
        const auto first = static_cast<size_t>(state().position);
        const Keys page = keys().subspan(first, std::min(pageSize, m_keys.size() - first));
        RemedyTally tally;
        KC_TRY(onPage(first, page, tally));
        KC_TRY(m_link.settle());
        state().tally.add(tally);
        state().position += std::ssize(page);
        if (m_keys.size() > 1)
            m_meter.addKeys(std::ssize(page));
        if (since(saved) > SaveInterval) {
            KC_TRY(beforeSave ? beforeSave() : Status());
            KC_TRY(journal::save(m_job));
            saved = now();
        }
    }
    return {};
}

Status Workbench::enter(RemedyStage stage)
{
    KC_TRY(m_link.settle());
    state() = {.phase = state().phase, .stage = stage};
    return journal::save(m_job);
}

Status Workbench::enter(RemedyPhase phase)
{
    if (std::exchange(state().phase, phase) == phase)
        return {};
    return enter(state().stage);
}

Status Workbench::attemptAtRest(Keys keys, const Attempt& attempt)
{
    const auto once = [&](Keys some, bool isLastTry) {
        return Watch::start(m_link, some).and_then([&](Watch watch) { return attempt(some, watch, isLastTry); });
    };
    KC_LET(haveHeld, keys.size() > 1 ? once(keys, false) : false);
    for (size_t i = 0; !haveHeld && i < keys.size(); ++i) {
        for (int tries = 1; tries <= TriesAlone; ++tries) {
            KC_LET(hasHeld, once(keys.subspan(i, 1), tries == TriesAlone));
            if (hasHeld)
                break;
        }
    }
    return {};
}

Status Workbench::forEachAtRest(Keys keys, const Attempt& attempt)
{
    return forEachWatchable(m_link, {keys.begin(), keys.end()}, [&](Keys run) { return attemptAtRest(run, attempt); });
}

void Workbench::note(const QString& sentence)
{
    if (!m_evidence.contains(sentence))
        m_evidence << sentence;
}

void Workbench::note(const QString& sentence, int64_t keys)
{
    if (keys > 0)
        note(sentence.arg(formatKeyCount(keys)));
}

void Workbench::note(const QString& sentence, int64_t keys, std::string_view first)
{
    if (keys > 0)
        note(sentence.arg(someKeys(keys, first)));
}

QString someKeys(int64_t count, std::string_view first)
{
    return count == 1 ? QObject::tr("“%1”").arg(nameLabel(first))
                      : QObject::tr("%1, such as “%2”,").arg(formatKeyCount(count), nameLabel(first));
}

Status checkRenamed(Link& link, Reply reply)
{
    return reply.isError() && !reply.text().contains("no such key") ? fail(link.failed(reply, "RENAMENX")) : Status();
}

} // namespace kc::remedy
