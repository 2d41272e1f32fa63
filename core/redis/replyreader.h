#pragma once

#include "core/base/result.h"
#include "core/redis/reply.h"

#include <memory>

struct redisReader;

namespace kc {

// Turns a stream of bytes into Replies, with hiredis's parser. After an error it is of no further use.
class ReplyReader {
public:
    ReplyReader();
    ~ReplyReader();
    Q_DISABLE_COPY_MOVE(ReplyReader)

    void feed(std::string_view bytes);

    // The next `count` replies, or none if more bytes are needed; then feed it and ask for the same count again.
    Result<std::optional<Replies>> take(size_t count);

private:
    redisReader* m_reader;
    Replies m_pending;
};

} // namespace kc
