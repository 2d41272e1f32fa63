#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kc {

class Replies;
class ReplyIterator;

// A view of one RESP2 value inside a Replies. Asking for the wrong kind gives an empty answer, so a strange server
// can never make us read out of bounds.
class Reply {
public:
    enum class Kind : uint8_t { Nil, Integer, Text, Error, Array };

    Reply() = default;
    Reply(const Replies* owner, size_t index)
        : m_owner(owner)
        , m_index(index)
    {
    }

    Kind kind() const;
    bool isNil() const { return kind() == Kind::Nil; }
    bool isError() const { return kind() == Kind::Error; }
    bool isArray() const { return kind() == Kind::Array; }

    bool isRedirect() const { return errorCode() == "MOVED" || errorCode() == "ASK"; }
    std::optional<int64_t> integer() const;
    std::string_view text() const;
    std::string_view errorCode() const; // the first word of an error, such as NOPERM

    size_t size() const;
    Reply operator[](size_t position) const;  // takes linear time
    Reply field(std::string_view name) const; // in an array of names and values
    ReplyIterator begin() const;
    ReplyIterator end() const;

private:
    const Replies* m_owner = nullptr;
    size_t m_index = 0;
};

class ReplyIterator {
public:
    ReplyIterator(const Replies* owner, size_t index, size_t left)
        : m_owner(owner)
        , m_index(index)
        , m_left(left)
    {
    }

    Reply operator*() const { return m_left > 0 ? Reply(m_owner, m_index) : Reply(); }
    ReplyIterator& operator++();
    bool operator==(const ReplyIterator& other) const { return m_left == other.m_left; }

    Reply take()
    {
        const Reply reply = **this;
        ++*this;
        if (m_skipsAlternates)
            ++*this;
        return reply;
    }

    // Passes over the next reply, and has take() pass over every other one after it.
    void skipAlternates()
    {
        ++*this;
        m_skipsAlternates = true;
    }

private:
    const Replies* m_owner;
    size_t m_index;
    size_t m_left;
    bool m_skipsAlternates = false;
};

// The answers to a batch, in two flat buffers rather than an allocation for each value.
class Replies {
public:
    size_t size() const { return m_count; }
    Reply operator[](size_t position) const;
    Reply front() const { return *begin(); }
    ReplyIterator begin() const { return {this, 0, m_count}; }
    ReplyIterator end() const { return {this, 0, 0}; }

private:
    friend class Reply;
    friend class ReplyIterator;
    friend class ReplyReader;

    struct Node {
        Reply::Kind kind;
        uint32_t size;  // of a text, or the number of an array's children, which follow it
        int64_t number; // an integer, or where a text starts
    };

    std::vector<Node> m_nodes;
    std::string m_text;
    size_t m_count = 0;
};

} // namespace kc
