#include "core/archive/archivereader.h"

#include "core/archive/jsonline.h"
#include "core/base/bytes.h"
#include "core/transfer/bulkwriter.h"

#include <QFile>
#include <QFileInfo>

#include <cmath>

namespace kc::archive {
namespace {

using enum Json::Kind;

constexpr int64_t LongestHeader = 4 * KiB;
constexpr int64_t LongestLine = 2 * GiB;
constexpr std::string_view ByteOrderMark = "\xef\xbb\xbf";

bool takeBytes(const Json& value, std::string& bytes)
{
    if (value.kind == Text) {
        bytes = value.text;
        return true;
    }
    const Json& encoded = value["base64"];
    const auto decoded = QByteArray::fromBase64Encoding(QByteArray(encoded.text.data(), std::ssize(encoded.text)),
                                                        QByteArray::AbortOnBase64DecodingErrors);
    bytes = decoded.decoded.toStdString();
    return decoded && encoded.kind == Text;
}

bool isWellFormed(KeyType type, Section section, const Row& row)
{
    constexpr std::array<size_t, 5> Cells{0, 3, 3, 2, 5};
    if (section != Section::Items)
        return type == KeyType::Stream && row.size() == Cells.at(static_cast<size_t>(section));
    switch (type) {
    case KeyType::Hash:
        return row.size() == 2 || (row.size() == 3 && parseNumber(row[2]) >= 0);
    case KeyType::SortedSet:
        return row.size() == 2 && !std::isnan(parseNumber<double>(row[1]).value_or(NAN));
    case KeyType::Stream:
        return row.size() >= 3 && row.size() % 2 == 1;
    default:
        return row.size() == 1;
    }
}

bool takeRows(const Json& rows, Slice& slice)
{
    slice.rows.resize(rows.children.size());
    for (auto row = slice.rows.begin(); const Json& cells : rows.children) {
        row->resize(cells.kind == Array ? cells.children.size() : 1);
        for (size_t i = 0; i < row->size(); ++i) {
            if (!takeBytes(cells.kind == Array ? cells.children[i] : cells, (*row)[i]))
                return false;
        }
        if (!isWellFormed(slice.type, slice.section, *row++))
            return false;
    }
    return true;
}

class Reader {
public:
    Reader(const QString& path, const Visitor& visitor)
        : m_file(path)
        , m_visitor(visitor)
    {
    }

    Result<int64_t> run()
    {
        if (!QFileInfo(m_file).isFile() || !m_file.open(QIODevice::ReadOnly))
            return fail(
                Error::Kind::File,
                QObject::tr("Cannot open the archive %1. Check its name and its permissions.").arg(m_file.fileName()));
        KC_TRY(readHeader());
        while (nextLine(LongestLine)) {
            const int64_t crc = std::exchange(m_crc, crcWithLine());
            const Json json = Json::parse(m_line);
            if (json["crc32"].kind != Null)
                return checkTrailer(json, crc);
            KC_TRY(visit(json));
        }
        return damaged(QObject::tr("it is cut short, after line %1").arg(m_number));
    }

private:
    std::unexpected<Error> damaged(const QString& how) const
    {
        return fail(
            Error::Kind::File,
            QObject::tr("The archive %1 is damaged: %2. Use an intact copy of it.").arg(m_file.fileName(), how));
    }

    // Passes over empty lines.
    bool nextLine(int64_t longest)
    {
        for (m_line.clear(); m_line.empty() && !m_file.atEnd(); ++m_number) {
            for (qint64 got = 1; got > 0 && !m_line.ends_with('\n') && std::ssize(m_line) < longest;) {
                got = m_file.readLine(m_piece.data(), std::ssize(m_piece));
                m_line.append(m_piece.data(), static_cast<size_t>(std::max<qint64>(got, 0)));
            }
            if (m_line.empty())
                return false;
            m_line.erase(m_line.find_last_not_of("\r\n") + 1);
        }
        return !m_line.empty();
    }

    int64_t crcWithLine() const { return extendCrc(extendCrc(m_crc, m_line), "\n"); }

    Status readHeader()
    {
        nextLine(LongestHeader);
        if (m_line.starts_with(ByteOrderMark))
            m_line.erase(0, ByteOrderMark.size());
        m_crc = crcWithLine();
        const Json json = Json::parse(m_line);
        const int64_t version = json["version"].count;
        if (json["format"].text != FormatName || version < 1)
            return fail(Error::Kind::File,
                        QObject::tr("%1 is not a Keycleave archive in UTF-8. Choose a file that an archive or a trim "
                                    "wrote, and unpack it if it is compressed.")
                            .arg(m_file.fileName()));
        if (version > FormatVersion)
            return fail(Error::Kind::File,
                        QObject::tr("%1 was written by a later Keycleave. Use that version.").arg(m_file.fileName()));
        return {};
    }

    Result<int64_t> checkTrailer(const Json& json, int64_t crc)
    {
        if (json["crc32"].count != crc)
            return damaged(QObject::tr("its checksum does not match"));
        if (json["keys"].count != m_keys || !m_open.empty())
            return damaged(QObject::tr("a key is incomplete"));
        if (nextLine(LongestHeader))
            return damaged(QObject::tr("line %1 follows its end").arg(m_number));
        return crc;
    }

    Status visit(const Json& json)
    {
        const auto unreadable = [this] { return damaged(QObject::tr("line %1 cannot be read").arg(m_number)); };
        const auto types = {KeyType::String, KeyType::Hash,      KeyType::List,
                            KeyType::Set,    KeyType::SortedSet, KeyType::Stream};
        const auto* type = std::ranges::find(types, json["type"].text, typeName);
        if (type == types.end() || !takeBytes(json["key"], m_slice.key)
            || m_open.try_emplace(m_slice.key, *type).first->second != *type)
            return unreadable();
        m_slice.type = *type;
        if (m_visitor.onLine)
            KC_TRY(m_visitor.onLine(m_file.pos() - std::exchange(m_reported, m_file.pos())));
        for (size_t section = 0; section < SectionNames.size(); ++section) {
            if (const Json& rows = json[SectionNames.at(section)]; rows.kind == Array) {
                m_slice.section = static_cast<Section>(section);
                return takeRows(rows, m_slice) ? m_visitor.onSlice(m_slice) : unreadable();
            }
        }
        const Json& expiry = json["expires_at_ms"];
        const KeyEnd end{m_slice.key, *type, json["length"].count, expiry.kind == Null ? NoExpiry : expiry.count,
                         json["exact"].kind != False};
        if (end.length < 0 || (expiry.kind != Null && end.expiryMs < 0))
            return unreadable();
        m_open.erase(end.key);
        ++m_keys;
        return m_visitor.onEnd(end);
    }

    QFile m_file;
    const Visitor& m_visitor;
    std::vector<char> m_piece = std::vector<char>(64 * KiB);
    std::string m_line;
    Slice m_slice;
    absl::flat_hash_map<std::string, KeyType> m_open;
    int64_t m_number = 0;
    int64_t m_reported = 0;
    int64_t m_crc = 0;
    int64_t m_keys = 0;
};

void summarise(KeySummary& summary, const Slice& slice)
{
    addToDigest(summary.digest, slice);
    for (const Row& row : slice.rows) {
        summary.hasFieldTtls = summary.hasFieldTtls || (slice.type == KeyType::Hash && row.size() > 2);
        if (slice.type != KeyType::Stream)
            summary.bytes += modelledBytes(slice.type, elementOf(slice.type, row));
        for (size_t i = 0; slice.type == KeyType::Stream && i < row.size(); ++i)
            summary.bytes += std::ssize(row[i]);
    }
}

} // namespace

Result<int64_t> read(const QString& path, const Visitor& visitor)
{
    return Reader(path, visitor).run();
}

Result<Summary> verify(const QString& path, const std::function<Status(int64_t)>& onLine)
{
    Summary summary;
    absl::flat_hash_map<std::string, KeySummary> open;
    const auto onSlice = [&](const Slice& slice) {
        summarise(open[slice.key], slice);
        return Status();
    };
    const auto onEnd = [&](const KeyEnd& end) {
        summary.keys.emplace_back(std::move(open[end.key])).end = end;
        open.erase(end.key);
        return Status();
    };
    KC_LET(crc, read(path, {onSlice, onEnd, onLine}));
    summary.crc = crc;
    const auto nameOf = [](const KeySummary& key) -> const std::string& { return key.end.key; };
    std::ranges::sort(summary.keys, {}, nameOf);
    if (std::ranges::adjacent_find(summary.keys, {}, nameOf) != summary.keys.end())
        return fail(
            Error::Kind::File,
            QObject::tr("The archive %1 is damaged: it holds a key twice. Use an intact copy of it.").arg(path));
    return summary;
}

} // namespace kc::archive
