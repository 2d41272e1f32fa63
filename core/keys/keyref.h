#pragma once

#include <string>

namespace kc {

// Names a key on a server, whether or not a scan has met it.
struct KeyRef {
    int database = 0;
    std::string name;

    auto operator<=>(const KeyRef&) const = default;

    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const KeyRef& key)
    {
        return Hash::combine(std::move(hash), key.database, key.name);
    }
};

} // namespace kc
