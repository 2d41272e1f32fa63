#pragma once

#include "tests/faults/stage.h"

namespace kc::test {

using Content = std::map<std::string, std::string>;

// A list's items, each followed by a line end, or a string's bytes, are the value of this one element.
inline const std::string Whole;

// The server turned a transaction away, and ran none of it.
struct Refused : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The application's way to the servers, for one thread. Commands are in small letters, and a key is their second word.
class Client {
public:
    explicit Client(const Stage& stage)
        : m_stage(stage)
    {
    }

    Replies call(const Words& command);
    // One transaction. If the keys lie in several slots of a cluster, one for each command, and only while all is well.
    void write(const std::vector<Words>& commands);

    // Of a key of any type. A set's members have empty values; scores are whole numbers.
    Content contentOf(const std::string& key);
    std::optional<int64_t> expiryOf(const std::string& key); // NoExpiry if it has none; empty if it is missing

private:
    Replies exchange(std::string_view key, const std::vector<Words>& commands);
    void transact(const std::vector<Words>& commands);

    const Stage& m_stage;
    JobControl m_control;
    std::map<uint16_t, Connection> m_connections;
    int m_failoversSeen = 0;
};

std::string wholeScore(std::string_view text);

} // namespace kc::test
