#include "core/keys/segments.h"

#include <algorithm>
#include <array>

namespace kc {
namespace {

// Deeper levels say little, and every one of them costs time for each key.
constexpr int MaxDepth = 12;
// No vocabulary has words this long, so such a segment is data.
constexpr size_t MaxLiteralLength = 256;

enum CharClass : uint8_t {
    Digit = 1,
    HexLetter = 2,
    OtherLetter = 4,
    Foreign = 8, // part of a character beyond ASCII
    Strong = 16,
    Weak = 32,
    Joiner = 64, // may stand inside an id: 2024-01-31, 10.0.0.1
    Word = Digit | HexLetter | OtherLetter | Foreign,
};

constexpr auto Classes = [] {
    std::array<uint8_t, 256> classes{};
    const auto mark = [&](std::string_view characters, uint8_t charClass) {
        for (const char c : characters)
            classes[static_cast<unsigned char>(c)] |= charClass;
    };
    mark("0123456789", Digit);
    mark("abcdefABCDEF", HexLetter);
    mark("ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ", OtherLetter);
    mark(":/|", Strong);
    mark("_.#", Weak);
    mark("-_.,+= ", Joiner);
    std::fill(classes.begin() + 128, classes.end(), Foreign);
    return classes;
}();

uint8_t classOf(char c)
{
    return Classes[static_cast<unsigned char>(c)];
}

bool startsWithUuid(std::string_view text)
{
    constexpr size_t length = 36;
    if (text.size() < length || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-')
        return false;
    return std::ranges::all_of(text.substr(0, length),
                               [](char c) { return c == '-' || (classOf(c) & (Digit | HexLetter)) != 0; });
}

struct WordShape {
    size_t length = 0;
    size_t idStart = 0; // equal to the length if the word holds no id
};

WordShape readWord(std::string_view text)
{
    if (startsWithUuid(text))
        return {36, 0};
    uint8_t seen = 0;
    size_t length = 0;
    size_t firstDigit = std::string_view::npos;
    size_t afterLastLetter = 0;
    for (; length < text.size() && (classOf(text[length]) & Word) != 0; ++length) {
        const uint8_t charClass = classOf(text[length]);
        seen |= charClass;
        if (charClass == Digit)
            firstDigit = std::min(firstDigit, length);
        else
            afterLastLetter = length + 1;
    }
    const bool isHex = (seen & (OtherLetter | Foreign)) == 0;
    const bool mixesDigitsIn = firstDigit < afterLastLetter && (seen & Foreign) == 0;
    if ((isHex && length >= ((seen & Digit) != 0 ? 6 : 12)) || (mixesDigitsIn && length >= 8))
        return {length, 0};
    return {length, afterLastLetter}; // a number, alone or as in "user42"
}

// Ids that only punctuation keeps apart are one id.
void appendStar(std::string& out)
{
    if (out.size() >= 2 && out[out.size() - 2] == '*' && (classOf(out.back()) & Joiner) != 0)
        out.pop_back();
    else
        out += '*';
}

} // namespace

Segments::Segments(std::string_view name)
    : m_rest(name)
    , m_separatorClass(std::ranges::any_of(name, [](char c) { return (classOf(c) & Strong) != 0; }) ? Strong : Weak)
{
}

std::string_view Segments::next()
{
    const auto isSeparator = [this](char c) { return (classOf(c) & m_separatorClass) != 0; };
    const auto* const end = m_rest.end();
    const auto* const separator = ++m_taken < MaxDepth ? std::find_if(m_rest.begin(), end, isSeparator) : end;
    // "::" and "://" count as one separator.
    const auto* const after =
        std::find_if_not(separator, separator + std::min<std::ptrdiff_t>(3, end - separator), isSeparator);
    const std::string_view segment(m_rest.begin(), after);
    m_separator = {separator, after};
    m_rest = {after, end};
    return segment;
}

std::string_view foldIds(std::string_view segment, size_t separatorLength, std::string& buffer)
{
    std::string_view rest = segment.substr(0, segment.size() - separatorLength);
    uint8_t seen = 0;
    uint8_t common = UINT8_MAX;
    for (const char c : rest) {
        seen |= classOf(c);
        common &= classOf(c);
    }
    const size_t at = (seen & Weak) != 0 ? rest.find('@') : std::string_view::npos;
    const bool isEmail = at != std::string_view::npos && at > 0 && rest.find('.', at) != std::string_view::npos;
    const bool isData = isEmail || common == Digit || rest.size() > MaxLiteralLength;
    if (!isData && (seen & Digit) == 0 && (rest.size() < 12 || (seen & OtherLetter) != 0))
        return segment;

    buffer.clear();
    if (isData)
        buffer += '*';
    while (!isData && !rest.empty()) {
        const WordShape word = readWord(rest);
        const size_t literal = word.length == 0 ? 1 : word.idStart;
        buffer += rest.substr(0, literal);
        if (word.idStart < word.length)
            appendStar(buffer);
        rest.remove_prefix(std::max(word.length, literal));
    }
    buffer += segment.substr(segment.size() - separatorLength);
    return buffer;
}

} // namespace kc
