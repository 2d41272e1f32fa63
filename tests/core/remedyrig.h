#pragma once

#include "core/remedy/remedyjournal.h"
#include "core/remedy/remedypreview.h"
#include "core/remedy/remedyrun.h"
#include "core/store/preferences.h"
#include "tests/core/splitrig.h"

namespace kc::test {

inline QString newArchivePath()
{
    return dataDirectory() + u'/' + QString::fromStdString(journal::newToken()) + ".jsonl";
}

inline RemedyPlan trimTo(int64_t count, KeptEnd end = KeptEnd::Tail)
{
    return {.kind = RemedyKind::Trim, .keepCount = count, .keptEnd = end};
}

inline Result<RemedyPreview> previewOf(const Endpoint& endpoint, const RemedyPlan& plan, RemedyTargets targets)
{
    JobControl control;
    return RemedyPreviewRun(endpoint, plan, std::move(targets), {.latencyLimitMs = 60'000}, Pace::Full).run(control);
}

// Why no job can be made, or nothing if one can.
inline QString refusalOf(const Endpoint& endpoint, const RemedyPlan& plan, std::vector<std::string> keys)
{
    const Result<RemedyPreview> preview = previewOf(endpoint, plan, RemedyTargets{std::move(keys)});
    if (!preview)
        return preview.error().message;
    return preview->blockers.empty() ? QString() : preview->blockers[0].message;
}

// A remedy, and the way to run its steps.
class RemedyRig {
public:
    RemedyRig(Endpoint server, const RemedyPlan& plan, std::vector<std::string> keys = {},
              std::optional<std::string> glob = {})
        : endpoint(std::move(server))
        , preview(must(previewOf(endpoint, plan, RemedyTargets{std::move(keys), std::move(glob)})))
        , job(must(createRemedy(preview, {.url = endpoint.url(), .writable = true})))
    {
    }

    RemedyReport attempt(RemedyStep step) const
    {
        JobControl control;
        return RemedyRun(job.id, endpoint, step, Pace::Full).run(control);
    }

    // Returns the evidence.
    QString run(RemedyStep step) const
    {
        const RemedyReport report = attempt(step);
        if (report.error)
            throw std::runtime_error(std::string(stepName(step)) + ": " + report.error->message.toStdString());
        return report.evidence.join(u' ');
    }

    QString refusal(RemedyStep step) const { return attempt(step).error.value_or(Error()).message; }

    Endpoint endpoint;
    RemedyPreview preview;
    RemedyRecord job;
};

inline std::string flattened(Reply reply) // NOLINT(misc-no-recursion): as deep as a reply is
{
    std::string text = reply.integer() ? std::to_string(*reply.integer()) : std::string(reply.text());
    for (const Reply child : reply)
        text += '|' + flattened(child);
    return text;
}

// As contentsOf(), for streams too.
inline std::vector<std::string> elementsOf(TestServer& server, const std::string& key)
{
    if (server.call({"TYPE", key}).front().text() != "stream")
        return contentsOf(server, key);
    const Replies replies = server.call({"XRANGE", key, "-", "+"});
    std::vector<std::string> entries;
    for (const Reply entry : replies.front())
        entries.push_back(flattened(entry));
    return entries;
}

inline std::map<std::string, std::vector<std::string>> everythingOn(TestServer& server)
{
    std::map<std::string, std::vector<std::string>> keys;
    for (const std::string& key : keysLike(server, "*")) {
        keys[key] = elementsOf(server, key);
        keys[key].emplace_back(server.number({"PTTL", key}) < 0 ? "lasting" : "expiring");
    }
    return keys;
}

// Adds the element with this number, at the end that a trim keeps.
inline void addNumbered(Batch& batch, KeyType type, const std::string& key, int64_t number)
{
    const std::string text = std::to_string(number);
    if (type == KeyType::List)
        batch.add({"RPUSH", key, "at=" + text});
    else if (type == KeyType::SortedSet)
        batch.add({"ZADD", key, text, "m" + text});
    else
        batch.add({"XADD", key, text + "-1", "n", text});
}

inline void fillNumbered(TestServer& server, KeyType type, const std::string& key, int64_t first, int64_t count,
                         int64_t step = 1)
{
    Batch batch;
    for (int64_t i = 0; i < count; ++i)
        addNumbered(batch, type, key, first + i * step);
    server.send(batch);
}

constexpr std::array TrimmedTypes{KeyType::List, KeyType::SortedSet, KeyType::Stream};

} // namespace kc::test

// Unlike KC_VERIFY_MENTIONS, it evaluates the text once, so that may run a step.
#define KC_VERIFY_SAYS(text, words)                                                                                    \
    do {                                                                                                               \
        const QString said = text; /* NOLINT(performance-unnecessary-copy-initialization) */                           \
        KC_VERIFY_MENTIONS(said, words);                                                                               \
    } while (false)
