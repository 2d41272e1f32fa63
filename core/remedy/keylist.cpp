#include "core/remedy/keylist.h"

#include "core/base/text.h"
#include "core/remedy/remedypreview.h"

#include <QFileInfo>
#include <QTextStream>

namespace kc {
namespace {

constexpr int MostTitleLines = 20;
constexpr qint64 LongestRecord = 1 << 20;

// Empty if a quote is left open. A name's text form is one line, but another column's may not be.
std::optional<QStringList> cellsOf(QStringView record, QChar separator)
{
    QStringList cells{QString()};
    bool isQuoted = false;
    for (qsizetype at = 0; at < record.size(); ++at) {
        const QChar c = record[at];
        if (c == u'"' && isQuoted && record.sliced(at + 1).startsWith(u'"'))
            cells.last() += record[++at];
        else if (c == u'"' && (isQuoted || cells.last().trimmed().isEmpty()))
            isQuoted = !isQuoted;
        else if (c == separator && !isQuoted)
            cells << QString();
        else
            cells.last() += c;
    }
    return isQuoted ? std::nullopt : std::optional(cells);
}

struct Header {
    QChar separator;
    qsizetype columns = 0;
    qsizetype key = -1;
    qsizetype database = -1;
    bool isPadded = false; // otherwise a space is part of a name
};

std::optional<Header> headerIn(const QString& line)
{
    for (const QChar separator : {u',', u';', u'\t'}) {
        const QStringList cells = cellsOf(line, separator).value_or(QStringList());
        QStringList names;
        for (const QString& cell : cells)
            names << cell.trimmed().toLower();
        if (const qsizetype key = names.indexOf("key"); key >= 0)
            return Header{separator, names.size(), key, names.indexOf("db"), cells[key].size() > 3};
    }
    return std::nullopt;
}

class ListReader {
public:
    ListReader(QFile& file, std::optional<int> database)
        : m_text(&file)
        , m_isChosen(database.has_value())
        , m_list{database}
    {
    }

    Result<KeyList> run()
    {
        std::optional<Header> header;
        while (!header && m_line < MostTitleLines && !m_text.atEnd())
            header = headerIn(nextLine());
        if (!header)
            return fail(Error::Kind::File, QObject::tr("It has no column “key”. Give a CSV file that a scan wrote."));
        while (!m_text.atEnd()) {
            QString record = nextLine();
            std::optional<QStringList> cells = cellsOf(record, header->separator);
            for (int lines = 1; !cells && !m_text.atEnd() && lines < 1000; ++lines)
                cells = cellsOf(record += u'\n' + nextLine(), header->separator);
            if (!cells || record.size() >= LongestRecord)
                return faulty(QObject::tr("is too long, or leaves a quote open"));
            KC_TRY(addRow(*header, *cells));
        }
        if (m_list.names.empty())
            return fail(Error::Kind::File, QObject::tr("It lists no key of this database."));
        return std::move(m_list);
    }

private:
    QString nextLine()
    {
        ++m_line;
        return m_text.readLine(LongestRecord);
    }

    std::unexpected<Error> faulty(const QString& how) const
    {
        return fail(Error::Kind::File, QObject::tr("Line %1 %2.").arg(m_line).arg(how));
    }

    Status addRow(const Header& header, const QStringList& cells)
    {
        const auto isBlank = [](const QString& cell) { return cell.trimmed().isEmpty(); };
        if (std::ranges::all_of(cells, isBlank))
            return {};
        if (cells.size() <= std::max(header.key, header.database)
            || !std::ranges::all_of(cells.mid(header.columns), isBlank))
            return faulty(QObject::tr("has other columns than the header"));
        const QString name = header.isPadded ? cells[header.key].trimmed() : cells[header.key];
        if (name.contains(QChar::ReplacementCharacter))
            return faulty(QObject::tr("is not in UTF-8. Save the file as “CSV UTF-8”"));
        if (header.database >= 0) {
            bool isNumber = false;
            const int database = cells[header.database].trimmed().toUShort(&isNumber);
            if (!isNumber)
                return faulty(QObject::tr("has no database's number under “db”"));
            m_list.database = m_list.database.value_or(database);
            if (database != m_list.database && !m_isChosen)
                return faulty(QObject::tr("is of a second database, and a remedy covers one. Choose it in the URL"));
            if (database != m_list.database) {
                ++m_list.otherRows;
                return {};
            }
        }
        m_list.names.push_back(bytesFromText(name));
        return std::ssize(m_list.names) > RemedyPlan::MostKeys ? fail(tooManyKeys()) : Status();
    }

    QTextStream m_text;
    bool m_isChosen;
    KeyList m_list;
    int64_t m_line = 0;
};

} // namespace

Result<KeyList> readKeyList(const QString& path, std::optional<int> database)
{
    QFile file(path);
    if (QFileInfo(path).isDir() || !file.open(QIODevice::ReadOnly))
        return fail(Error::Kind::File, QObject::tr("Cannot open %1. Check its name and its permissions.").arg(path));
    return ListReader(file, database).run().transform_error([&](const Error& error) {
        return Error{error.kind, QObject::tr("Cannot take the keys from %1. %2").arg(path, error.message)};
    });
}

} // namespace kc
