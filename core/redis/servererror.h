#pragma once

#include "core/base/result.h"
#include "core/redis/reply.h"

namespace kc {

// Puts an error reply into words that name the cause and the next step.
Error explainServerError(Reply error, std::string_view command);

Error loadingError();
Error readOnlyRefused();
Error scanRefused();
Error restartedError(const QString& address);

// True for LOADING, BUSY and their like: the same command may work in a moment.
bool isTemporaryError(Reply reply);

// True if the command itself is denied, renamed away or unknown, rather than wrong for its key.
bool isCommandRefused(Reply reply);

} // namespace kc
