#include "core/base/text.h"

#include "core/base/bytes.h"

#include <QList>
#include <QStringConverter>

namespace kc {
namespace {

constexpr auto Gb18030 = "GB18030";

bool isPlainAscii(char c)
{
    return c >= ' ' && c <= '~' && c != '\\';
}

// Direction overrides, zero-width marks and line separators would disguise a name, so they do not count.
bool isVisible(char32_t character)
{
    const QChar::Category category = QChar::category(character);
    return QChar::isPrint(character) && category != QChar::Separator_Line && category != QChar::Separator_Paragraph;
}

// The length of the visible multi-byte UTF-8 character that `bytes` starts with, or 0.
size_t visibleUtf8Length(std::string_view bytes)
{
    const auto lead = static_cast<unsigned char>(bytes[0]);
    const auto length = static_cast<size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || length > bytes.size())
        return 0;
    char32_t character = lead & (0x7fU >> length);
    for (const char c : bytes.substr(1, length - 1)) {
        const auto tail = static_cast<unsigned char>(c);
        if ((tail & 0xc0U) != 0x80)
            return 0;
        character = character << 6U | (tail & 0x3fU);
    }
    constexpr char32_t smallest[] = {0x80, 0x800, 0x10000};
    const bool valid = character >= smallest[length - 2] && character <= QChar::LastValidCodePoint;
    return valid && isVisible(character) ? length : 0;
}

// Appends the visible GB18030 character that `bytes` starts with and returns its length, or returns 0.
size_t appendVisibleGb18030(std::string& out, std::string_view bytes)
{
    thread_local QStringDecoder decoder(Gb18030, QStringConverter::Flag::Stateless);
    thread_local QStringEncoder encoder(Gb18030, QStringConverter::Flag::Stateless);
    const size_t length = bytes.size() > 1 && bytes[1] >= '0' && bytes[1] <= '9' ? 4 : 2;
    if (static_cast<unsigned char>(bytes[0]) < 0x81 || length > bytes.size() || !decoder.isValid())
        return 0;
    const QByteArrayView encoded(bytes.data(), static_cast<qsizetype>(length));
    decoder.resetState();
    const QString decoded = decoder(encoded);
    const QList<uint> characters = decoded.toUcs4();
    if (characters.size() != 1 || !isVisible(characters[0]) || QByteArray(encoder(decoded)) != encoded)
        return 0;
    out += decoded.toStdString();
    return length;
}

size_t appendVisibleUtf8(std::string& out, std::string_view bytes)
{
    const size_t length = visibleUtf8Length(bytes);
    out += bytes.substr(0, length);
    return length;
}

void appendAs(std::string& out, std::string_view bytes, Charset charset)
{
    while (!bytes.empty()) {
        auto used = static_cast<size_t>(std::ranges::find_if_not(bytes, isPlainAscii) - bytes.begin());
        if (used > 0)
            out += bytes.substr(0, used);
        else
            used = charset == Charset::Utf8 ? appendVisibleUtf8(out, bytes) : appendVisibleGb18030(out, bytes);
        if (used == 0) {
            if (bytes[0] == '\\')
                out += "\\\\";
            else
                appendEscapedByte(out, bytes[0]);
            used = 1;
        }
        bytes.remove_prefix(used);
    }
}

std::string encode(QStringView text, Charset charset)
{
    if (charset == Charset::Utf8)
        return text.toUtf8().toStdString();
    QStringEncoder encoder(Gb18030);
    return QByteArray(encoder(text)).toStdString();
}

// Escapes are found before encoding, because a GB18030 character can end in the byte of a backslash.
std::string unescape(QStringView rest, Charset charset, bool asGlob)
{
    std::string bytes;
    const auto appendLiteral = [&](std::string_view literal) {
        for (const char c : literal)
            bytes.append(asGlob && std::string_view("\\*?[]").contains(c) ? "\\" : "") += c;
    };
    while (!rest.isEmpty()) {
        qsizetype used = 1;
        if (rest.size() >= 4 && rest.startsWith(u"\\x") && hexValue(rest[2].toLatin1()) >= 0
            && hexValue(rest[3].toLatin1()) >= 0) {
            appendLiteral(
                std::string(1, static_cast<char>(hexValue(rest[2].toLatin1()) * 16 + hexValue(rest[3].toLatin1()))));
            used = 4;
        } else if (rest.startsWith(u"\\\\")) {
            appendLiteral("\\");
            used = 2;
        } else if (rest[0].unicode() < 0x80) {
            bytes += rest[0].toLatin1();
        } else {
            used = std::ranges::find_if(rest, [](QChar c) { return c.unicode() < 0x80; }) - rest.begin();
            appendLiteral(encode(rest.first(used), charset));
        }
        rest = rest.sliced(used);
    }
    return bytes;
}

} // namespace

void appendEscapedByte(std::string& out, char byte)
{
    constexpr std::string_view digits = "0123456789abcdef";
    const auto value = static_cast<unsigned char>(byte);
    out += {'\\', 'x', digits[value / 16], digits[value % 16]};
}

void appendPrintable(std::string& out, std::string_view bytes)
{
    appendAs(out, bytes, Charset::Utf8);
}

QString printable(std::string_view bytes, Charset charset)
{
    std::string text;
    appendAs(text, bytes, charset);
    return fromUtf8(text);
}

QString abbreviated(std::string_view bytes, size_t limit, Charset charset)
{
    return bytes.size() <= limit ? printable(bytes, charset) : printable(bytes.substr(0, limit), charset) + u'…';
}

std::string bytesFromText(const QString& text, Charset charset)
{
    return unescape(text, charset, false);
}

std::string globFromText(const QString& text, Charset charset)
{
    return unescape(text, charset, true);
}

} // namespace kc
