#include "core/browse/valueformat.h"

#include "core/base/bytes.h"

#include <QStringList>

namespace kc {
namespace {

constexpr int MaxIndent = 32;
constexpr size_t BytesPerHexLine = 16;

QString asText(std::string_view bytes, Charset charset)
{
    QStringList lines;
    while (!bytes.empty())
        lines << printable(takeUntil(bytes, '\n'), charset);
    return lines.join(u'\n');
}

size_t quotedLength(std::string_view json)
{
    size_t end = 1;
    while (end < json.size() && json[end] != '"')
        end += json[end] == '\\' ? 2 : 1;
    return std::min(end + 1, json.size());
}

// Only moves white space. A parser would refuse a slice, round long numbers and reorder properties.
QString asJson(std::string_view json, Charset charset)
{
    QString out;
    int depth = 0;
    const auto breakLine = [&] { out += u'\n' + QString(2 * qsizetype{std::clamp(depth, 0, MaxIndent)}, u' '); };
    while (!json.empty()) {
        size_t length = 1;
        const char c = json[0];
        if (json.starts_with("{}") || json.starts_with("[]")) {
            length = 2;
            out += printable(json.substr(0, length));
        } else if (c == '{' || c == '[' || c == ',') {
            depth += c == ',' ? 0 : 1;
            out += QLatin1Char(c);
            breakLine();
        } else if (c == '}' || c == ']') {
            --depth;
            breakLine();
            out += QLatin1Char(c);
        } else if (c == ':') {
            out += QStringLiteral(": ");
        } else if (c != ' ' && c != '\n' && c != '\r' && c != '\t') {
            length = c == '"' ? quotedLength(json) : std::min(json.find_first_of("{}[],:\"\n\r\t"), json.size());
            out += printable(json.substr(0, length), charset).replace(QStringLiteral("\\\\"), QStringLiteral("\\"));
        }
        json.remove_prefix(length);
    }
    return out;
}

QString asHex(std::string_view bytes, int64_t offset)
{
    QStringList lines;
    for (size_t start = 0; start < bytes.size(); start += BytesPerHexLine) {
        std::string line(bytes.substr(start, BytesPerHexLine));
        const QByteArray hex = QByteArray::fromStdString(line).toHex(' ').leftJustified(3 * BytesPerHexLine);
        std::ranges::replace_if(line, [](char c) { return c < ' ' || c > '~'; }, '.');
        lines << QString::number(offset + static_cast<int64_t>(start), 16).rightJustified(8, u'0') + "  " + hex + u' '
                + fromUtf8(line);
    }
    return lines.join(u'\n');
}

} // namespace

QString formatValue(std::string_view bytes, ValueFormat format, Charset charset, int64_t offset)
{
    if (format == ValueFormat::Hex)
        return asHex(bytes, offset);
    return format == ValueFormat::Json ? asJson(bytes, charset) : asText(bytes, charset);
}

ValueFormat guessFormat(std::string_view bytes, Charset charset)
{
    const std::string_view start = bytes.substr(0, 256);
    if (start.starts_with('{') || start.starts_with("[{") || start.starts_with("[\""))
        return ValueFormat::Json;
    return asText(start, charset).count(QStringLiteral("\\x")) * 8 > std::ssize(start) ? ValueFormat::Hex
                                                                                       : ValueFormat::Text;
}

} // namespace kc
