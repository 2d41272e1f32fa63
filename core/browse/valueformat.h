#pragma once

#include "core/base/text.h"

namespace kc {

enum class ValueFormat { Text, Json, Hex };

// A value, or a slice of one that starts at `offset`, as plain text for the screen.
QString formatValue(std::string_view bytes, ValueFormat format, Charset charset = Charset::Utf8, int64_t offset = 0);

// The format that suits these bytes best.
ValueFormat guessFormat(std::string_view bytes, Charset charset = Charset::Utf8);

} // namespace kc
