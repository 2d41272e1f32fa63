#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kc {

// One line of MONITOR. The views last only as long as the callback that is given it.
struct MonitorCall {
    struct Argument {
        std::string_view bytes;
        bool isWhole = true;
    };

    double time = 0; // seconds since the epoch
    int database = 0;
    std::string_view clientHost;
    uint16_t clientPort = 0; // if it has one
    bool fromScript = false;
    std::vector<Argument> arguments; // the command's name first
};

// The host in a client's address, as MONITOR or the slow log gives it.
std::string_view hostOf(std::string_view address);

// Reads MONITOR's stream, or a saved copy of it, in pieces of any size. Values are echoed whole, so a line can be
// hundreds of megabytes; only the start of each long argument is held, and only until its line ends.
class MonitorParser {
public:
    static constexpr size_t LongestArgument = 16384;

    // Lines that are neither a call, nor empty, nor the server's OK.
    struct Unreadable {
        int64_t count = 0;
        int64_t firstNumber = 0;
        std::string firstStart;
    };

    explicit MonitorParser(std::function<void(const MonitorCall&)> onCall);

    void feed(std::string_view bytes);
    const Unreadable& unreadable() const { return m_unreadable; }

private:
    enum class State { Header, Argument, Escape, HexHigh, HexLow, Between, Skipping };

    struct Extent {
        size_t end;
        bool isWhole;
    };

    size_t readHeader(std::string_view bytes);
    bool parseHeader();
    size_t readArgument(std::string_view bytes);
    void readByte(char c);
    void keep(std::string_view bytes);
    void beginArgument();
    void endLine(std::string_view lastPiece);

    std::function<void(const MonitorCall&)> m_onCall;
    State m_state = State::Header;
    std::string m_header;
    std::string m_bytes;
    std::vector<Extent> m_extents;
    size_t m_room = 0; // for the argument being read
    bool m_isWhole = true;
    int m_highDigit = 0;
    MonitorCall m_call;

    int64_t m_lineNumber = 1;
    bool m_followsReturn = false;
    std::string m_lineStart; // of a line that began in an earlier piece
    Unreadable m_unreadable;
};

} // namespace kc
