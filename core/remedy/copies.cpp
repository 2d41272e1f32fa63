#include "core/remedy/copies.h"

#include "core/base/units.h"
#include "core/facade/copiesfile.h"
#include "core/keys/keylabels.h"
#include "core/plan/layout.h"
#include "core/remedy/contents.h"
#include "core/remedy/steps.h"
#include "core/transfer/target.h"

#include <format>

// The key stays the truth, and a copy counts only while the stamp beside it lives: for the plan's lag, from before the
// key was read. So a writer that dies half way, or knows nothing of the copies, leaves none stale for longer. The key's
// marker, which keeps other jobs away, has the field "copies" while the application may use them.

namespace kc {

std::vector<std::string> copyNames(const RemedyRecord& job, std::string_view key)
{
    std::vector<std::string> names;
    for (const int number : job.plan.copyNumbers)
        names.push_back(std::format("keycleave:{{{}}}:copy:{}:{}:{}", number, job.id.toStdString(), key, names.size()));
    return names;
}

Result<std::vector<GeneratedFile>> generateCopiesCode(const RemedyRecord& job, Language language)
{
    if (job.plan.kind != RemedyKind::Copies)
        return fail(Error::Kind::Invalid, QObject::tr("Only a job of copies has code for the application."));
    KC_LET(keys, journal::loadKeys(job));
    CopiesPlan plan{job.id.toStdString(), job.plan.database, job.plan.staleMs};
    for (const std::string& key : keys)
        plan.keys.push_back({key, keyBeside(key, "marker"), copyNames(job, key)});
    return generateCopies(plan, language);
}

namespace remedy {
namespace {

// With their stamps, and the locks by which readers take turns to refresh them.
std::vector<std::string> allKeysOfCopies(const RemedyRecord& job, const std::string& key)
{
    std::vector<std::string> names;
    for (const std::string& copy : copyNames(job, key))
        names.insert(names.end(), {copy + ":fresh", copy + ":lock", copy});
    return names;
}

// Says whether the copies are in use already.
Result<bool> claim(Workbench& bench, const std::string& key)
{
    const std::string marker = keyBeside(key, "marker");
    const std::string id = bench.job().id.toStdString();
    Calls calls = bench.link().calls();
    calls.add({"HSETNX", marker, "job", id}).add({"HMGET", marker, "job", "copies"});
    KC_LET(answers, bench.link().ask(std::move(calls), Link::Mode::Write));
    if (answers[1][0].text() != id)
        return fail(otherJob(key, abbreviated(answers[1][0].text(), 40)));
    return !answers[1][1].isNil();
}

Status fill(Workbench& bench, const std::string& key)
{
    Link& link = bench.link();
    KC_TRY(removeOwn(bench, allKeysOfCopies(bench.job(), key)));
    const TimePoint start = now();
    KC_LET(watch, Watch::start(link, {&key, 1}));
    KC_LET(source, measure(bench.reader(), {&key, 1}));
    const std::vector<std::string> copies = copyNames(bench.job(), key);
    ContentsWriter writer(link);
    const auto add = [&](size_t, const archive::Slice& slice) -> Status {
        for (const std::string& copy : copies)
            KC_TRY(writer.add(copy, slice));
        return {};
    };
    KC_TRY(readContents(bench.reader(), source, add));
    KC_LET(isExact, watch.held());
    KC_TRY(writer.finish());
    const int64_t freshMs = bench.plan().staleMs - static_cast<int64_t>(since(start) / 1ms);
    Calls calls = link.calls();
    for (const std::string& copy : copies) {
        if (source[0].expiryMs >= 0)
            calls.add({"PEXPIREAT", copy, std::to_string(source[0].expiryMs)});
        if (isExact && freshMs > 0)
            calls.add({"SET", copy + ":fresh", "1", "PX", std::to_string(freshMs)});
    }
    return link.write(std::move(calls));
}

// The markers of the job's keys that it holds.
Result<std::vector<std::string>> ownMarkers(Workbench& bench)
{
    std::vector<std::string> markers;
    for (const std::string& key : bench.keys()) {
        KC_LET(holder, bench.link().ask({"HMGET", keyBeside(key, "marker"), "job"}));
        if (holder[0][0].text() == bench.job().id.toStdString())
            markers.push_back(keyBeside(key, "marker"));
    }
    return markers;
}

} // namespace

Status makeCopies(Workbench& bench)
{
    const auto copyKey = [&](size_t, Keys keys, RemedyTally&) -> Status {
        KC_LET(isInUse, claim(bench, keys[0]));
        KC_TRY(isInUse ? Status() : fill(bench, keys[0]));
        Calls calls = bench.link().calls();
        calls.add({"HSET", keyBeside(keys[0], "marker"), "copies", bench.job().id.toStdString()});
        return bench.link().write(std::move(calls));
    };
    KC_TRY(bench.forEachPage(QObject::tr("Copying"), 1, copyKey));
    bench.note(QObject::tr("Made %1 of %2. They take load off once the application uses the generated code.")
                   .arg(bench.plan().summary(), bench.job().subject()));
    return {};
}

Status removeCopies(Workbench& bench)
{
    KC_LET(markers, ownMarkers(bench));
    KC_TRY(bench.forEach(
        markers.size(), Workbench::Access::Change,
        [&](Calls& calls, size_t i) { calls.add({"HDEL", markers[i], "copies"}); }, [](Answers&, size_t) {}));
    const Seconds wait = 1.5 * std::chrono::milliseconds(bench.plan().staleMs);
    bench.meter().setActivity(
        QObject::tr("Waiting %1 for the application to leave the copies").arg(formatDuration(wait)));
    KC_TRY(bench.link().rest(wait));
    bench.meter().setActivity(QObject::tr("Removing the copies"));
    for (const std::string& key : bench.keys())
        KC_TRY(removeOwn(bench, allKeysOfCopies(bench.job(), key)));
    KC_TRY(removeOwn(bench, markers));
    bench.note(QObject::tr("The copies are removed, and the generated code uses the key itself."));
    return {};
}

} // namespace remedy
} // namespace kc
