#pragma once

#include "core/keys/keyref.h"

#include <vector>

namespace kc {

enum class RemedyKind { Delete, Expire, Trim, Archive, Restore, Copies };

// What the advice or a selection asks for. The user fills in the rest.
struct RemedyRequest {
    RemedyKind kind = RemedyKind::Delete;
    std::vector<KeyRef> keys;
};

} // namespace kc
