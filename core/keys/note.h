#pragma once

#include "core/base/text.h"
#include "core/keys/keyref.h"

#include <optional>
#include <vector>

namespace kc {

// What a note is on: one key of one database, or a pattern in all of them.
class NoteTarget {
public:
    static constexpr qsizetype LongestText = 4096;
    static constexpr int AllDatabases = -1;

    static NoteTarget ofKey(const KeyRef& key) { return {key.database, {key.name}}; }
    static NoteTarget ofPattern(std::string_view pattern);
    // From the text form, where "*" is any run of bytes and "\x2a" is a star. Spaces around it are dropped.
    static NoteTarget fromText(const QString& text, int database, Charset charset = Charset::Utf8);

    QString text(Charset charset = Charset::Utf8) const; // which fromText() reads back exactly
    int database() const { return m_database; }
    bool isPattern() const { return m_pieces.size() > 1; }
    const std::string& start() const { return m_pieces.front(); } // up to the first star
    size_t fixedBytes() const;
    bool matches(int database, std::string_view name) const;

    auto operator<=>(const NoteTarget&) const = default;

private:
    NoteTarget(int database, std::vector<std::string> pieces);

    int m_database;
    std::vector<std::string> m_pieces; // what stands around the stars
};

// Each text is one line of UTF-8, and empty if not set.
template <typename Text>
struct NoteFields {
    Text owner;
    Text endpoint;
    Text text;
    bool accepted = false;

    bool operator==(const NoteFields&) const = default;
};

using Note = NoteFields<std::string>;
using NoteView = NoteFields<std::string_view>;

// What is left out stays as it is.
struct NoteChange {
    std::optional<QString> owner;
    std::optional<QString> endpoint;
    std::optional<QString> text;
    std::optional<bool> accepted;

    static NoteChange removal() { return {QString(), QString(), QString(), false}; }
    // Makes each text one line. Fails if one is too long.
    Result<Note> appliedTo(Note note) const;

    bool operator==(const NoteChange&) const = default;
};

} // namespace kc
