#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace kc {

// A command's name, in capitals, and its arguments.
using Command = std::initializer_list<std::string_view>;

// Commands that are sent together, in wire format.
//
// Names go out with a small first letter ("tYPE"). Servers ignore case but echo it in MONITOR and SLOWLOG, so our
// own commands can be told from the application's, whichever process, socket or proxy they came through.
class Batch {
public:
    Batch() = default;
    explicit Batch(Command command) { add(command); }

    Batch& add(Command command) { return add(std::span(command.begin(), command.size())); }
    Batch& add(std::span<const std::string_view> command);
    Batch& append(const Batch& other);

    // Adds a command in the application's spelling, for traffic that stands in for an application.
    Batch& addUnmarked(Command command);

    // The same commands, each preceded by ASKING.
    Batch asking() const;

    size_t count() const { return m_count; }
    const std::string& firstWrite() const { return m_firstWrite; } // the name of a command that may write, if any
    std::string_view wire() const { return m_wire; }

    std::string firstName() const; // for messages

    static bool isOwnSpelling(std::string_view commandName);

private:
    size_t encode(std::span<const std::string_view> command);

    std::string m_wire;
    size_t m_count = 0;
    std::string m_firstWrite;
};

} // namespace kc
