#include "core/hot/monitorparser.h"

#include "core/base/bytes.h"

namespace kc {
namespace {

constexpr size_t LongestHeader = 512; // a time, a database and an address or socket path
constexpr size_t MostArguments = 200'000;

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

} // namespace

MonitorParser::MonitorParser(std::function<void(const MonitorCall&)> onCall)
    : m_onCall(std::move(onCall))
{
}

void MonitorParser::feed(std::string_view bytes)
{
    while (!bytes.empty()) {
        size_t used = 1;
        if (bytes[0] == '\n')
            endLine();
        else if (m_state == State::Header)
            used = readHeader(bytes);
        else if (m_state == State::Argument)
            used = readArgument(bytes);
        else
            readByte(bytes[0]);
        bytes.remove_prefix(used);
    }
}

// +1700000000.119735 [0 127.0.0.1:53706] "
size_t MonitorParser::readHeader(std::string_view bytes)
{
    const auto* const stop = std::ranges::find_if(bytes, [](char c) { return c == '"' || c == '\n'; });
    const auto used = static_cast<size_t>(stop - bytes.begin()) + (stop != bytes.end() && *stop == '"' ? 1 : 0);
    if (m_header.size() + used > LongestHeader) {
        m_state = State::Skipping;
        return used;
    }
    m_header += bytes.substr(0, used);
    if (m_header.ends_with("] \"")) {
        std::string_view rest = m_header;
        takeUntil(rest, '[');
        const std::optional<int> database = parseNumber<int>(takeUntil(rest, ' '));
        m_call.database = database.value_or(0);
        m_call.fromScript = rest == "lua] \"";
        rest.remove_prefix(rest.rfind(':') + 1);
        m_call.clientPort = parseNumber<uint16_t>(takeUntil(rest, ']')).value_or(0);
        m_state = State::Skipping;
        if (database)
            beginArgument();
    }
    return used;
}

size_t MonitorParser::readArgument(std::string_view bytes)
{
    const auto* const stop = std::ranges::find_if(bytes, [](char c) { return c == '"' || c == '\\' || c == '\n'; });
    const auto plain = static_cast<size_t>(stop - bytes.begin());
    keep(bytes.substr(0, plain));
    if (stop == bytes.end() || *stop == '\n')
        return plain;
    m_state = *stop == '"' ? State::Between : State::Escape;
    if (*stop == '"' && m_extents.size() < MostArguments)
        m_extents.push_back({m_bytes.size(), m_isWhole});
    return plain + 1;
}

void MonitorParser::readByte(char c)
{
    char decoded = 0;
    switch (m_state) {
    case State::Between:
        if (c == '"')
            beginArgument();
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

void MonitorParser::endLine()
{
    if (m_state == State::Between) {
        m_call.arguments.clear();
        size_t start = 0;
        for (const auto& [end, isWhole] : m_extents) {
            m_call.arguments.push_back({std::string_view(m_bytes).substr(start, end - start), isWhole});
            start = end;
        }
        m_onCall(m_call);
    }
    m_state = State::Header;
    m_header.clear();
    m_bytes.clear();
    m_extents.clear();
}

} // namespace kc
