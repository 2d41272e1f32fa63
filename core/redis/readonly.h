#pragma once

#include <span>
#include <string_view>

namespace kc {

// Whether a read-only connection may send this command. Anything that is not listed counts as a write.
bool onlyReads(std::span<const std::string_view> command);

} // namespace kc
