#pragma once

#include "core/keys/keyfacts.h"

namespace kc {

// Estimates what a server spends on a key from the lengths of its parts, for when MEMORY USAGE cannot say. It
// models the large encodings of a 64-bit server with jemalloc; small collections never need it.
class MemoryModel {
public:
    explicit MemoryModel(bool isValkey)
        : m_isValkey(isValkey)
    {
    }

    int64_t string(int64_t nameLength, int64_t length) const;

    // `isInteger` says that the value is a decimal number, which lists and streams store in a few bytes.
    int64_t element(KeyType type, int64_t nameLength, int64_t valueLength, bool isInteger) const;

    // Everything but the elements.
    int64_t container(KeyType type, int64_t nameLength, int64_t length) const;

private:
    bool m_isValkey;
};

} // namespace kc
