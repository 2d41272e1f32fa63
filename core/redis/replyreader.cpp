#include "core/redis/replyreader.h"

#include "core/base/text.h"

#include <QObject>
#include <hiredis/hiredis.h>

namespace kc {
namespace {

// hiredis searches an unfinished line from its start after every feed, so an endless one would take quadratic time.
constexpr size_t MaxLineLength = 65536;

} // namespace

ReplyReader::ReplyReader()
{
    // Callbacks are assigned by name and take `auto`, because their order and types differ between 0.14 and 1.x.
    static redisReplyObjectFunctions callbacks = [] {
        static constexpr auto add = [](const redisReadTask* task, Reply::Kind kind, size_t size, int64_t number) {
            static_cast<Replies*>(task->privdata)->m_nodes.push_back({kind, static_cast<uint32_t>(size), number});
            return task->privdata;
        };
        redisReplyObjectFunctions functions{};
        functions.createString = [](const redisReadTask* task, char* text, size_t size) {
            std::string& texts = static_cast<Replies*>(task->privdata)->m_text;
            texts.append(text, size);
            return add(task, task->type == REDIS_REPLY_ERROR ? Reply::Kind::Error : Reply::Kind::Text, size,
                       static_cast<int64_t>(texts.size() - size));
        };
        functions.createArray = [](const redisReadTask* task, auto size) -> void* {
            return add(task, Reply::Kind::Array, static_cast<size_t>(size), 0);
        };
        functions.createInteger = [](const redisReadTask* task, long long value) {
            return add(task, Reply::Kind::Integer, 0, value);
        };
        functions.createNil = [](const redisReadTask* task) { return add(task, Reply::Kind::Nil, 0, 0); };
        functions.freeObject = [](void*) {};
        return functions;
    }();
    m_reader = redisReaderCreateWithFunctions(&callbacks);
    m_reader->privdata = &m_pending;
}

ReplyReader::~ReplyReader()
{
    redisReaderFree(m_reader);
}

void ReplyReader::feed(std::string_view bytes)
{
    redisReaderFeed(m_reader, bytes.data(), bytes.size());
}

Result<std::optional<Replies>> ReplyReader::take(size_t count)
{
    m_pending.m_nodes.reserve(count);
    for (; m_pending.m_count < count; ++m_pending.m_count) {
        void* complete = nullptr;
        if (redisReaderGetReply(m_reader, &complete) != REDIS_OK)
            return fail(Error::Kind::Protocol, printable(m_reader->errstr));
        if (complete)
            continue;
        const std::string_view unread(m_reader->buf + m_reader->pos, m_reader->len - m_reader->pos);
        if (unread.size() > MaxLineLength && !unread.substr(0, MaxLineLength).contains("\r\n"))
            return fail(Error::Kind::Protocol, QObject::tr("a line that does not end"));
        return std::nullopt;
    }
    return std::exchange(m_pending, {});
}

} // namespace kc
