#include "core/scan/elementreader.h"

#include "core/redis/servererror.h"

#include <QObject>

namespace kc {
namespace {

constexpr int64_t SliceBytes = 256 * KiB;
constexpr size_t FirstCount = 16;
constexpr int64_t MaxFieldsListedAtOnce = 10'000;

ScannedElement element(std::string_view name, std::string_view value)
{
    constexpr auto kept = static_cast<size_t>(ElementReader::LargestValueRead);
    return {std::string(name.substr(0, kept)), std::string(value.substr(0, kept)), std::ssize(name), std::ssize(value)};
}

size_t countForSlice(int64_t bytes, int64_t elements)
{
    return static_cast<size_t>(std::max<int64_t>(1, SliceBytes * elements / std::max<int64_t>(bytes, 1)));
}

} // namespace

ElementReader::ElementReader(Pipeline& pipeline, std::string key, const KeyFacts& facts, Want want)
    : m_pipeline(pipeline)
    , m_key(std::move(key))
    , m_facts(facts)
    , m_want(want)
    , m_count(std::min(FirstCount, countForSlice(facts.bytes, facts.length < 0 ? 1 : facts.length)))
{
}

Result<std::vector<ScannedElement>> ElementReader::next(size_t most)
{
    const size_t count = std::min({most, m_count, m_cost.unitsIn(m_pipeline.slice())});
    Elements elements;
    switch (m_facts.type) {
    case KeyType::String:
        KC_TRY(readString(elements));
        break;
    case KeyType::List:
        KC_TRY(readList(count, elements));
        break;
    case KeyType::Stream:
        KC_TRY(readStream(count, elements));
        break;
    case KeyType::Hash:
        KC_TRY(readHash(count, elements));
        break;
    case KeyType::Set:
    case KeyType::SortedSet:
        KC_TRY(readByCursor(count, elements));
        break;
    default:
        return fail(Error::Kind::Other,
                    QObject::tr("Keycleave cannot read the contents of a %1.").arg(fromUtf8(typeName(m_facts.type))));
    }

    const bool valuesCrossedTheWire = m_facts.type != KeyType::Hash || !m_canListFields;
    int64_t bytes = 0;
    for (const ScannedElement& read : elements)
        bytes += read.nameLength + (valuesCrossedTheWire ? read.valueLength : std::ssize(read.value));
    if (!elements.empty())
        m_count = std::min(4 * count, countForSlice(bytes, std::ssize(elements)));
    return elements;
}

Status ElementReader::ask(const Batch& batch, size_t units, const std::function<void(ReplyIterator)>& onReplies)
{
    return m_pipeline.run({batch, &m_cost, units, [&](ReplyIterator replies) -> Status {
                               const Reply first = *replies;
                               if (first.errorCode() == "WRONGTYPE")
                                   return fail(Error::Kind::Changed,
                                               QObject::tr("The key has changed its type. Measure it again."));
                               if (first.isError())
                                   return fail(explainServerError(first, batch.firstName()));
                               onReplies(replies);
                               return {};
                           }});
}

Status ElementReader::readString(Elements& out)
{
    const std::string start = std::to_string(m_position);
    return ask(Batch({"GETRANGE", m_key, start, std::to_string(m_position + StringSlice - 1)}), 1,
               [&](ReplyIterator replies) {
                   const std::string_view slice = replies.take().text();
                   if (!slice.empty() || m_position == 0)
                       out.push_back(element(start, slice));
                   m_position += std::ssize(slice);
                   m_sourceDone = std::ssize(slice) < StringSlice || m_position == m_facts.length;
               });
}

Status ElementReader::readList(size_t count, Elements& out)
{
    const int64_t end = m_position + static_cast<int64_t>(count);
    return ask(Batch({"LRANGE", m_key, std::to_string(m_position), std::to_string(end - 1)}), count,
               [&](ReplyIterator replies) {
                   for (const Reply item : replies.take())
                       out.push_back(element(std::to_string(m_position++), item.text()));
                   m_sourceDone = m_position < end;
               });
}

Status ElementReader::readStream(size_t count, Elements& out)
{
    const std::string start = m_cursor == "0" ? "-" : "(" + m_cursor;
    return ask(Batch({"XRANGE", m_key, start, "+", "COUNT", std::to_string(count)}), count, [&](ReplyIterator replies) {
        for (const Reply entry : replies.take()) {
            std::string fields;
            int64_t valueBytes = 0;
            for (ReplyIterator item = entry[1].begin(); item != entry[1].end();) {
                fields.append(fields.empty() ? "" : ", ").append(item.take().text()).append("=");
                const std::string_view value = item.take().text();
                fields += value;
                valueBytes += std::ssize(value) + 2;
            }
            m_cursor = entry[0].text();
            out.push_back(element(m_cursor, fields));
            if (m_want == Want::Lengths)
                out.back().valueLength = valueBytes; // a stream stores repeated field names once
        }
        m_sourceDone = out.size() < count;
    });
}

Status ElementReader::readByCursor(size_t count, Elements& out)
{
    const bool isSet = m_facts.type == KeyType::Set;
    const std::string_view pairCommand = m_facts.type == KeyType::Hash ? "HSCAN" : "ZSCAN";
    return ask(Batch({isSet ? "SSCAN" : pairCommand, m_key, m_cursor, "COUNT", std::to_string(count)}), count,
               [&](ReplyIterator replies) {
                   const Reply page = replies.take();
                   m_cursor = page[0].text();
                   m_sourceDone = m_cursor == "0";
                   const Reply items = page[1];
                   for (ReplyIterator item = items.begin(); item != items.end();) {
                       const std::string_view name = item.take().text();
                       out.push_back(element(name, isSet ? std::string_view() : item.take().text()));
                   }
               });
}

// Lists field names without their values, or finds that this server cannot.
Status ElementReader::listFields(size_t count)
{
    const bool allAtOnce = m_facts.length >= 0 && m_facts.length <= MaxFieldsListedAtOnce;
    const Batch batch = allAtOnce ? Batch({"HKEYS", m_key})
                                  : Batch({"HSCAN", m_key, m_cursor, "COUNT", std::to_string(count), "NOVALUES"});
    const Status listed =
        ask(batch, allAtOnce ? static_cast<size_t>(m_facts.length) + 1 : count, [&](ReplyIterator replies) {
            const Reply reply = replies.take();
            m_cursor = allAtOnce ? "0" : reply[0].text();
            m_sourceDone = m_cursor == "0";
            for (const Reply field : allAtOnce ? reply : reply[1])
                m_fields.emplace_back(field.text());
        });
    m_canListFields =
        listed || (listed.error().kind != Error::Kind::Other && listed.error().kind != Error::Kind::Denied);
    return m_canListFields ? listed : Status();
}

Status ElementReader::readHash(size_t count, Elements& out)
{
    if (m_canListFields && m_fields.empty())
        KC_TRY(listFields(count));
    if (!m_canListFields)
        return readByCursor(count, out);

    Batch lengths;
    for (; !m_fields.empty() && out.size() < count; m_fields.pop_front()) {
        lengths.add({"HSTRLEN", m_key, m_fields.front()});
        out.push_back({m_fields.front(), {}, std::ssize(m_fields.front()), 0});
    }
    if (out.empty())
        return {};
    KC_TRY(ask(lengths, out.size(), [&](ReplyIterator replies) {
        for (ScannedElement& field : out)
            field.valueLength = replies.take().integer().value_or(0);
    }));
    return m_want == Want::Contents ? fetchValues(out) : Status();
}

Status ElementReader::fetchValues(Elements& fields)
{
    Batch values;
    for (const ScannedElement& field : fields) {
        if (field.valueLength <= LargestValueRead)
            values.add({"HGET", m_key, field.name});
    }
    if (values.count() == 0)
        return {};
    return ask(values, values.count(), [&](ReplyIterator replies) {
        for (ScannedElement& field : fields) {
            if (field.valueLength <= LargestValueRead)
                field = element(field.name, replies.take().text());
        }
    });
}

} // namespace kc
