#include "core/hot/monitorparser.h"

#include "core/base/bytes.h"

#include <bit>
#include <cstring>

namespace kc {
namespace {

constexpr size_t LongestHeader = 512; // a time, a database and an address or socket path
constexpr size_t MostArguments = 200'000;
constexpr size_t LongestExcerpt = 200;
constexpr double LatestTime = 1e11;

// An MSET of many large values must not use up the room that its later keys need.
size_t roomForArgument(size_t held)
{
    if (held < MiB)
        return MonitorParser::LongestArgument;
    return held < 16 * MiB ? 512 : 0;
}

char unescaped(char c)
{
    constexpr std::string_view letters = "nrtab";
    const size_t index = letters.find(c);
    return index == std::string_view::npos ? c : "\n\r\t\a\b"[index];
}

// The server escapes both inside an argument.
bool endsLine(char c)
{
    return c == '\n' || c == '\r';
}

// How many bytes come before the first quote, backslash or end of line. Most of a log's time goes here, so it tests
// eight at once.
size_t plainLength(std::string_view bytes)
{
    constexpr uint64_t ones = 0x0101010101010101;
    size_t at = 0;
    for (uint64_t word = 0; std::endian::native == std::endian::little && at + 8 <= bytes.size(); at += 8) {
        std::memcpy(&word, bytes.data() + at, 8);
        const auto has = [word](uint64_t c) { return ((word ^ (ones * c)) - ones) & ~(word ^ (ones * c)); };
        if (const uint64_t found = (has('"') | has('\\') | has('\n') | has('\r')) & (ones << 7))
            return at + static_cast<size_t>(std::countr_zero(found)) / 8;
    }
    while (at < bytes.size() && bytes[at] != '"' && bytes[at] != '\\' && !endsLine(bytes[at]))
        ++at;
    return at;
}

// Logs that were joined have a byte order mark in the middle.
std::string_view withoutLead(std::string_view line)
{
    if (line.starts_with("\xef\xbb\xbf"))
        line.remove_prefix(3);
    while (line.starts_with(' ') || line.starts_with('\t') || line.starts_with('+'))
        line.remove_prefix(1);
    return line;
}

bool saysNothing(std::string_view line)
{
    line = withoutLead(line);
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    return line.empty() || equalsIgnoringCase(line, "OK");
}

} // namespace

std::string_view hostOf(std::string_view address)
{
    if (address.starts_with("unix:") || address.contains('/'))
        return "unix socket";
    const std::string_view host = address.substr(0, address.rfind(':'));
    return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

MonitorParser::MonitorParser(std::function<void(const MonitorCall&)> onCall)
    : m_onCall(std::move(onCall))
{
}

void MonitorParser::feed(std::string_view bytes)
{
    const char* line = bytes.data();
    while (!bytes.empty()) {
        size_t used = 1;
        const char c = bytes[0];
        const bool followsReturn = std::exchange(m_followsReturn, c == '\r');
        if (endsLine(c)) {
            if (c == '\r' || !followsReturn)
                endLine({line, bytes.data()});
            line = bytes.data() + 1;
        } else if (m_state == State::Header) {
            used = readHeader(bytes);
        } else if (m_state == State::Argument) {
            used = readArgument(bytes);
        } else if (m_state == State::Skipping) {
            used = std::max<size_t>(1, plainLength(bytes));
        } else {
            readByte(c);
        }
        bytes.remove_prefix(used);
    }
    m_lineStart += std::string_view(line, bytes.data()).substr(0, LongestExcerpt - m_lineStart.size());
}

size_t MonitorParser::readHeader(std::string_view bytes)
{
    const size_t plain = plainLength(bytes);
    const size_t used = plain + (plain < bytes.size() && !endsLine(bytes[plain]) ? 1 : 0);
    if (m_header.size() + used > LongestHeader) {
        m_state = State::Skipping;
        return used;
    }
    m_header += bytes.substr(0, used);
    if (m_header.ends_with("] \"")) {
        m_state = State::Skipping;
        if (parseHeader())
            beginArgument();
    }
    return used;
}

// +1700000000.119735 [0 127.0.0.1:53706] "
bool MonitorParser::parseHeader()
{
    std::string_view rest = withoutLead(m_header);
    rest.remove_suffix(3);
    const std::optional<double> time = parseNumber<double>(takeUntil(rest, ' '));
    if (!time || !(*time >= 0 && *time < LatestTime) || !rest.starts_with('['))
        return false;
    const std::optional<uint16_t> database = parseNumber<uint16_t>(takeUntil(rest, ' ').substr(1));
    m_call.time = *time;
    m_call.database = database.value_or(0);
    m_call.fromScript = rest == "lua";
    m_call.clientHost = hostOf(rest);
    m_call.clientPort = parseNumber<uint16_t>(rest.substr(rest.rfind(':') + 1)).value_or(0);
    return database.has_value();
}

size_t MonitorParser::readArgument(std::string_view bytes)
{
    const size_t plain = plainLength(bytes);
    keep(bytes.substr(0, plain));
    if (plain == bytes.size() || endsLine(bytes[plain]))
        return plain;
    if (bytes[plain] == '\\') {
        m_state = State::Escape;
        return plain + 1;
    }
    m_state = State::Between;
    if (m_extents.size() < MostArguments)
        m_extents.push_back({m_bytes.size(), m_isWhole});
    if (!bytes.substr(plain).starts_with("\" \""))
        return plain + 1;
    beginArgument();
    return plain + 3;
}

void MonitorParser::readByte(char c)
{
    char decoded = 0;
    if ((m_state == State::HexHigh || m_state == State::HexLow) && hexValue(c) < 0)
        m_state = State::Skipping;
    switch (m_state) {
    case State::Between:
        if (c == '"')
            beginArgument();
        else if (c != ' ' && c != '\t')
            m_state = State::Skipping;
        return;
    case State::Escape:
        if (c == 'x') {
            m_state = State::HexHigh;
            return;
        }
        decoded = unescaped(c);
        break;
    case State::HexHigh:
        m_highDigit = hexValue(c);
        m_state = State::HexLow;
        return;
    case State::HexLow:
        decoded = static_cast<char>(m_highDigit * 16 + hexValue(c));
        break;
    default:
        return;
    }
    keep({&decoded, 1});
    m_state = State::Argument;
}

void MonitorParser::keep(std::string_view bytes)
{
    const size_t kept = std::min(bytes.size(), m_room);
    m_bytes.append(bytes.data(), kept);
    m_room -= kept;
    m_isWhole = m_isWhole && kept == bytes.size();
}

void MonitorParser::beginArgument()
{
    m_state = State::Argument;
    m_room = roomForArgument(m_bytes.size());
    m_isWhole = true;
}

void MonitorParser::endLine(std::string_view lastPiece)
{
    if (m_state == State::Between) {
        m_call.arguments.clear();
        size_t start = 0;
        for (const auto& [end, isWhole] : m_extents) {
            m_call.arguments.emplace_back(std::string_view(m_bytes.data() + start, end - start), isWhole);
            start = end;
        }
        m_onCall(m_call);
    } else if ((m_state != State::Header || !saysNothing(m_header)) && m_unreadable.count++ == 0) {
        m_unreadable.firstNumber = m_lineNumber;
        m_unreadable.firstStart = m_lineStart + std::string(lastPiece.substr(0, LongestExcerpt - m_lineStart.size()));
    }
    ++m_lineNumber;
    m_state = State::Header;
    m_header.clear();
    m_bytes.clear();
    m_extents.clear();
    m_lineStart.clear();
}

} // namespace kc
