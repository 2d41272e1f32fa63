#pragma once

#include "core/journal/journal.h"
#include "core/plan/layout.h"
#include "core/split/preview.h"
#include "core/split/steprun.h"
#include "tests/support/fixtures.h"

namespace kc::test {

inline SplitPlan planOf(std::string source, KeyType type, Strategy strategy)
{
    return {.source = std::move(source),
            .type = type,
            .strategy = strategy,
            .deadlineMs = 20,
            .buckets = 8,
            .groups = {{"low", {"f1*", "f2*"}}, {"five", {"f5"}}},
            .bounds = {10, 500.5},
            .timeAfter = "at",
            .pageSize = 100,
            .chunkBytes = 1000};
}

inline SplitPlan bucketsOf(std::string source, bool dualWrites = false)
{
    SplitPlan plan = planOf(std::move(source), KeyType::Hash, Strategy::Buckets);
    plan.dualWrites = dualWrites;
    return plan;
}

// Elements f0 and onwards. Scores and the times in items are an hour apart.
inline void fillKey(TestServer& server, const std::string& key, KeyType type, int count)
{
    Batch batch;
    std::string json;
    for (int i = 0; i < count; ++i) {
        const std::string name = "f" + std::to_string(i);
        const std::string time = std::to_string(i * 3600);
        if (type == KeyType::Hash)
            batch.add({"HSET", key, name, time});
        else if (type == KeyType::Set)
            batch.add({"SADD", key, name});
        else if (type == KeyType::SortedSet)
            batch.add({"ZADD", key, i < 20 ? std::to_string(i) + ".1" : time, name});
        else if (type == KeyType::List)
            batch.add({"RPUSH", key, "at=" + time});
        json += (i == 0 ? "{ \"" : ", \"") + name + R"(" : [12345678901234567890123, "a,\"}"])";
    }
    if (type == KeyType::String)
        batch.add({"SET", key, json + " }"});
    server.send(batch);
}

// Everything in a key, read without the product's help. What has no order is sorted.
inline std::vector<std::string> contentsOf(TestServer& server, const std::string& key)
{
    const std::string type(server.call({"TYPE", key}).front().text());
    if (type == "none")
        return {};
    if (type == "string")
        return {std::string(server.call({"GET", key}).front().text())};
    const Replies replies = server.call(type == "hash"       ? Command{"HGETALL", key}
                                            : type == "set"  ? Command{"SMEMBERS", key}
                                            : type == "zset" ? Command{"ZRANGE", key, "0", "-1", "WITHSCORES"}
                                                             : Command{"LRANGE", key, "0", "-1"});
    std::vector<std::string> items;
    for (ReplyIterator at = replies.front().begin(); at != replies.front().end();) {
        std::string& item = items.emplace_back(at.take().text());
        if (type == "hash" || type == "zset")
            item.append("=").append(at.take().text());
    }
    if (type != "list")
        std::ranges::sort(items);
    return items;
}

inline std::vector<std::string> keysLike(TestServer& server, const std::string& glob)
{
    const Replies replies = server.call({"KEYS", glob});
    std::vector<std::string> keys;
    for (const Reply key : replies.front())
        keys.emplace_back(key.text());
    std::ranges::sort(keys);
    return keys;
}

inline Result<SplitPreview> previewOf(const Endpoint& endpoint, const SplitPlan& plan, const JobLimits& limits = {})
{
    JobControl control;
    return PreviewRun(endpoint, plan, limits, Pace::Full).run(control);
}

// Why no job can be made of a plan, or nothing if one can.
inline QString refusalOf(const Endpoint& endpoint, const SplitPlan& plan, const JobLimits& limits = {})
{
    const Result<SplitPreview> preview = previewOf(endpoint, plan, limits);
    if (!preview)
        return preview.error().message;
    return preview->blockers.empty() ? QString() : preview->blockers[0].message;
}

// A job, and the way to run its steps.
class SplitRig {
public:
    SplitRig(Endpoint server, const SplitPlan& plan, JobLimits limits = {})
        : endpoint(std::move(server))
        , layout(plan)
    {
        limits.latencyLimitMs = 60'000; // a busy test machine is no cause for alarm
        id = must(createJob(must(previewOf(endpoint, plan, limits)), {.url = endpoint.url(), .writable = true})).id;
    }

    StepReport attempt(Step step) const
    {
        JobControl control;
        return StepRun(id, endpoint, step, options).run(control);
    }

    void run(std::initializer_list<Step> steps) const
    {
        for (const Step step : steps) {
            if (const StepReport report = attempt(step); report.error)
                throw std::runtime_error(std::string(stepName(step)) + ": " + report.error->message.toStdString());
        }
    }

    QString refusal(Step step) const { return attempt(step).error.value_or(Error()).message; }
    std::string part(std::string_view label) const { return layout.partKey(layout.plan().source, label); }
    std::string partOf(std::string_view element) const { return part(layout.labelFor(element)); }
    JobState state() const { return must(journal::find(id)).state; }

    Endpoint endpoint;
    Layout layout;
    QString id;
    StepOptions options{.pace = Pace::Full, .quietSpell = 0s};
};

// A step on a thread of its own.
class StepUnderWay {
public:
    StepUnderWay(const SplitRig& rig, Step step)
        : m_run(rig.id, rig.endpoint, step, rig.options)
        , m_job([this](JobControl& control) { m_report = m_run.run(control); })
    {
    }

    void awaitProgress(const std::function<bool(const SplitProgress&)>& condition)
    {
        waitUntil([&] { return condition(m_run.progress()) || m_job.isDone(); }, "progress");
    }
    SplitProgress progress() const { return m_run.progress(); }
    JobControl& control() { return m_job.control(); }
    bool isDone() const { return m_job.isDone(); }

    const StepReport& finish()
    {
        waitUntil([this] { return m_job.isDone(); }, "the step");
        return m_report;
    }
    QString error() { return finish().error.value_or(Error()).message; }

private:
    StepRun m_run;
    StepReport m_report;
    Job m_job;
};

} // namespace kc::test
