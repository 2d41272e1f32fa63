#include "core/keys/note.h"

#include "core/base/bytes.h"
#include "core/base/units.h"

#include <QObject>
#include <QRegularExpression>

#include <ranges>

namespace kc {
namespace {

Status changeText(std::string& text, const std::optional<QString>& typed, const QString& what, qsizetype longest)
{
    if (!typed)
        return {};
    static const QRegularExpression unseen(R"([\p{Cc}\x{feff}\x{202a}-\x{202e}\x{2066}-\x{2069}])");
    const QString line = QString::fromUtf8(typed->toUtf8()).replace(unseen, " ").simplified();
    if (line.size() > longest)
        return fail(Error::Kind::Invalid,
                    QObject::tr("%1 has %2 characters. Shorten it to %3.")
                        .arg(what, formatCount(line.size()), formatCount(longest)));
    text = line.toStdString();
    return {};
}

} // namespace

NoteTarget::NoteTarget(int database, std::vector<std::string> pieces)
    : m_database(pieces.size() > 1 ? AllDatabases : database)
    , m_pieces(std::move(pieces))
{
}

NoteTarget NoteTarget::ofPattern(std::string_view pattern)
{
    auto pieces = pattern | std::views::split('*') | std::ranges::to<std::vector<std::string>>();
    pieces.resize(std::max<size_t>(pieces.size(), 1));
    return {0, std::move(pieces)};
}

NoteTarget NoteTarget::fromText(const QString& text, int database, Charset charset)
{
    std::vector<std::string> pieces;
    for (const QString& piece : text.trimmed().split(u'*'))
        pieces.push_back(bytesFromText(piece, charset));
    return {database, std::move(pieces)};
}

QString NoteTarget::text(Charset charset) const
{
    QStringList pieces;
    for (const std::string& piece : m_pieces)
        pieces << printable(piece, charset).replace(u'*', "\\x2a");
    QString text = pieces.join(u'*');
    const auto escapeSpaceAt = [&](qsizetype at) {
        if (text.isEmpty() || !text[at].isSpace())
            return;
        std::string escaped;
        for (const char byte : bytesFromText(text[at], charset))
            appendEscapedByte(escaped, byte);
        text.replace(at, 1, fromUtf8(escaped));
    };
    escapeSpaceAt(0);
    escapeSpaceAt(text.size() - 1);
    return text;
}

size_t NoteTarget::fixedBytes() const
{
    return std::ranges::fold_left(m_pieces | std::views::transform(&std::string::size), size_t{0}, std::plus());
}

bool NoteTarget::matches(int database, std::string_view name) const
{
    if (!isPattern())
        return database == m_database && name == start();
    const std::string& end = m_pieces.back();
    if (name.size() < start().size() + end.size() || !name.ends_with(end) || !name.starts_with(start()))
        return false;
    name = name.substr(start().size(), name.size() - start().size() - end.size());
    for (const std::string& piece : std::span(m_pieces).subspan(1, m_pieces.size() - 2)) {
        const size_t at = name.find(piece);
        if (at == std::string_view::npos)
            return false;
        name.remove_prefix(at + piece.size());
    }
    return true;
}

Result<Note> NoteChange::appliedTo(Note note) const
{
    KC_TRY(changeText(note.owner, owner, QObject::tr("The owner"), 100));
    KC_TRY(changeText(note.endpoint, endpoint, QObject::tr("The endpoint"), 300));
    KC_TRY(changeText(note.text, text, QObject::tr("The note"), 2000));
    note.accepted = accepted.value_or(note.accepted);
    return note;
}

} // namespace kc
