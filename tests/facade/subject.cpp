#include "tests/facade/subject.h"

#include "core/base/bytes.h"

namespace kc::test {

Subject::Subject(const QString& name, std::vector<TestServer*> nodes)
    : m_name(name)
    , m_layout(samples().at(name).plan)
    , m_nodes(std::move(nodes))
    , m_id(plan().isFamily ? "4\xff$&*<part>2" : "")
{
    restart();
}

Subject::Subject(const QString& name, TestServer& server)
    : Subject(name, std::vector{&server})
{
}

Subject::Subject(const QString& name, TestCluster& cluster)
    : Subject(name, std::vector{&cluster.primary(0), &cluster.primary(1), &cluster.primary(2)})
{
}

QByteArray Subject::ports() const
{
    QByteArrayList ports;
    for (const TestServer* node : m_nodes)
        ports << QByteArray::number(node->endpoint().port);
    return ports.join(',');
}

Subject Subject::withId(std::string id) const
{
    Subject other = *this;
    other.m_id = std::move(id);
    return other;
}

void Subject::restart()
{
    static int instances = 0;
    m_instance = ++instances;
}

TestServer& Subject::nodeOf(std::string_view key) const
{
    return *m_nodes.at(m_nodes.size() == 1 ? 0 : TestCluster::firstShardOf(key));
}

Replies Subject::call(Command command) const
{
    return nodeOf(*std::next(command.begin())).call(command);
}

void Subject::mark(std::string_view state)
{
    call({"HSET", markerKey(plan()), "job", "test", "state", state});
    if (state == "none")
        call({"HDEL", markerKey(plan()), "state"});
    restart();
}

void Subject::loseMarker() const
{
    call({"UNLINK", markerKey(plan())});
}

std::string Subject::state() const
{
    if (samples().at(m_name).form == FacadeForm::Final)
        return "done";
    const Replies state = call({"HGET", markerKey(plan()), "state"});
    return std::string(state.front().isNil() ? "none" : state.front().text());
}

std::vector<std::string> Subject::labels() const
{
    std::vector<std::string> labels = m_layout.fixedLabels();
    const std::string manifest = part(Layout::ManifestLabel);
    if (plan().strategy == Strategy::Pages || plan().strategy == Strategy::Chunks) {
        const Replies ends = call({"HMGET", manifest, "head", "tail"});
        const int64_t tail = parseNumber(ends.front()[1].text()).value_or(-1);
        for (int64_t page = parseNumber(ends.front()[0].text()).value_or(0); page <= tail; ++page)
            labels.push_back(std::to_string(page));
    } else if (!m_layout.isFixed()) {
        const Replies listed = call({"HKEYS", manifest});
        for (const Reply label : listed.front())
            labels.emplace_back(label.text());
    }
    if (!m_layout.isFixed())
        labels.emplace_back(Layout::ManifestLabel);
    std::erase_if(labels, [&](const std::string& label) { return number({"EXISTS", part(label)}) == 0; });
    return labels;
}

int64_t Subject::expiryOf(std::string_view key) const
{
    constexpr std::string_view Script = R"(
        while true do
            local ttl, now = redis.call('PTTL', KEYS[1]), redis.call('TIME')
            if ttl < 0 then return ttl end
            if ttl == redis.call('PTTL', KEYS[1]) then return now[1] * 1000 + math.floor(now[2] / 1000) + ttl end
        end)";
    return nodeOf(key).number({"EVAL", Script, "1", key});
}

} // namespace kc::test
