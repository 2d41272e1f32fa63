#pragma once

#include "core/base/result.h"

#include <string>
#include <string_view>

namespace kc {

// Names and values are bytes. Their one text form keeps printable characters, doubles a backslash and writes
// every other byte as \xHH, so it is always one harmless line and always reads back exactly.

enum class Charset { Utf8, Gb18030 };

// Appends the text form, in UTF-8.
void appendPrintable(std::string& out, std::string_view bytes);
void appendEscapedByte(std::string& out, char byte);

QString printable(std::string_view bytes, Charset charset = Charset::Utf8);

// The text form of at most `limit` bytes, with an ellipsis if there were more.
QString abbreviated(std::string_view bytes, size_t limit, Charset charset = Charset::Utf8);

// The inverse of printable(). A backslash that starts no escape stands for itself.
std::string bytesFromText(const QString& text, Charset charset = Charset::Utf8);

// A pattern for SCAN, as typed: the server's own backslash escapes stay, and \xHH stands for that very byte.
std::string globFromText(const QString& text, Charset charset = Charset::Utf8);

} // namespace kc
