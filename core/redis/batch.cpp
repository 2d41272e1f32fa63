#include "core/redis/batch.h"

#include "core/base/bytes.h"
#include "core/redis/readonly.h"

namespace kc {
namespace {

constexpr size_t MaxFraming = 25; // a marker, 20 digits and two line ends

char* writeLineEnd(char* out)
{
    *out++ = '\r';
    *out++ = '\n';
    return out;
}

char* writeHeader(char* out, char marker, size_t number)
{
    *out++ = marker;
    return writeLineEnd(std::to_chars(out, out + 20, number).ptr);
}

} // namespace

// Returns where the command's name starts. hiredis's formatter allocates and calls sprintf for each command, which
// costs about as much as the server spends on answering it.
size_t Batch::encode(std::span<const std::string_view> command)
{
    size_t room = MaxFraming;
    for (const std::string_view argument : command)
        room += argument.size() + MaxFraming;
    const size_t start = m_wire.size();
    m_wire.resize(start + room);

    char* out = writeHeader(m_wire.data() + start, '*', command.size());
    const char* name = nullptr;
    for (const std::string_view argument : command) {
        out = writeHeader(out, '$', argument.size());
        name = name ? name : out;
        out = writeLineEnd(std::ranges::copy(argument, out).out);
    }
    m_wire.resize(static_cast<size_t>(out - m_wire.data()));
    ++m_count;
    if (m_firstWrite.empty() && !onlyReads(command))
        m_firstWrite = command[0];
    return static_cast<size_t>(name - m_wire.data());
}

Batch& Batch::add(std::span<const std::string_view> command)
{
    const size_t name = encode(command);
    m_wire[name] = asciiLower(m_wire[name]);
    return *this;
}

Batch& Batch::addUnmarked(Command command)
{
    encode(std::span(command.begin(), command.size()));
    return *this;
}

Batch& Batch::append(const Batch& other)
{
    m_wire += other.m_wire;
    m_count += other.m_count;
    if (m_firstWrite.empty())
        m_firstWrite = other.m_firstWrite;
    return *this;
}

Batch Batch::asking() const
{
    Batch result;
    result.m_firstWrite = m_firstWrite;
    result.m_count = m_count;
    for (std::string_view rest = m_wire; !rest.empty();) {
        const char* start = rest.data();
        const auto takeNumber = [&] {
            const std::string_view line = takeUntil(rest, '\n');
            return parseNumber<size_t>(line.substr(1, line.size() - 2)).value_or(0);
        };
        for (size_t arguments = takeNumber(); arguments > 0; --arguments)
            rest.remove_prefix(takeNumber() + 2);
        result.add({"ASKING"}).m_wire.append(start, rest.data());
    }
    return result;
}

std::string Batch::firstName() const
{
    std::string_view rest = m_wire;
    takeUntil(rest, '\n');
    takeUntil(rest, '\n');
    return QByteArray::fromStdString(std::string(takeUntil(rest, '\r'))).toUpper().toStdString();
}

bool Batch::isOwnSpelling(std::string_view commandName)
{
    const auto isSmall = [](char c) { return c >= 'a' && c <= 'z'; };
    return commandName.size() > 2 && isSmall(commandName[0]) && std::ranges::none_of(commandName.substr(1), isSmall);
}

} // namespace kc
