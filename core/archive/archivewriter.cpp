#include "core/archive/archivewriter.h"

#include "core/base/bytes.h"
#include "core/base/platform.h"

#include <QFileInfo>

#include <format>

namespace kc::archive {
namespace {

std::string headerFor(const QString& jobId)
{
    return std::format(R"({{"format":"{}","version":{},"job":"{}"}})", FormatName, FormatVersion, jobId.toStdString());
}

void appendBytes(std::string& out, std::string_view bytes)
{
    const QByteArray view = QByteArray::fromRawData(bytes.data(), std::ssize(bytes));
    const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(bytes, isPlain)) {
        out.append(1, '"').append(bytes) += '"';
        return;
    }
    // Many stores refuse a NUL in JSON.
    if (bytes.contains('\0') || !view.isValidUtf8()) {
        out.append(R"({"base64":")").append(view.toBase64().constData()) += "\"}";
        return;
    }
    out += '"';
    for (const char c : bytes) {
        if (c == '"' || c == '\\')
            out += '\\';
        if (static_cast<unsigned char>(c) < ' ')
            out += std::format("\\u{:04x}", int{c});
        else
            out += c;
    }
    out += '"';
}

} // namespace

bool isMadeBy(const QString& path, const QString& jobId)
{
    const std::string header = headerFor(jobId);
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly)
        && file.read(std::ssize(header)).toStdString() == header;
}

Status checkCanMake(const QString& path)
{
    const QFileInfo file(path);
    const QFileInfo folder(file.absolutePath());
    if (file.exists() || file.isSymLink())
        return fail(Error::Kind::File,
                    QObject::tr("%1 is there already, and is never replaced. Choose another name.").arg(path));
    if (!folder.isDir() || !folder.isWritable())
        return fail(Error::Kind::File,
                    QObject::tr("Cannot write %1. Choose a folder that exists and that you may write to.").arg(path));
    return {};
}

std::unexpected<Error> Writer::failure() const
{
    return fail(Error::Kind::File,
                QObject::tr("Cannot write %1: %2. Check the folder and its free space, then resume the job.")
                    .arg(m_file.fileName(), m_file.errorString()));
}

Status Writer::open(const QString& path, const QString& jobId, const Mark& mark)
{
    const QFileInfo existing(path);
    // An empty file is what a kill leaves before the first line.
    const bool isOurs = isMadeBy(path, jobId) || (existing.isFile() && existing.size() == 0);
    if (!isOurs)
        KC_TRY(checkCanMake(path));
    m_file.setFileName(path);
    const auto mode = QIODevice::ReadWrite | (isOurs ? QIODevice::ExistingOnly : QIODevice::NewOnly);
    if (!m_file.open(mode, QFile::ReadOwner | QFile::WriteOwner))
        return failure();
    if (mark.bytes > 0 && m_file.size() >= mark.bytes)
        return rewind(mark);
    KC_TRY(rewind({}));
    m_line = headerFor(jobId);
    KC_TRY(endLine());
    return sync();
}

Status Writer::rewind(const Mark& mark)
{
    m_mark = mark;
    return m_file.flush() && m_file.resize(mark.bytes) && m_file.seek(mark.bytes) ? Status() : failure();
}

Status Writer::sync()
{
    return platform::syncToDisk(m_file) ? Status() : failure();
}

void Writer::beginLine(std::string_view key, KeyType type)
{
    m_line = R"({"key":)";
    appendBytes(m_line, key);
    m_line.append(R"(,"type":")").append(typeName(type)) += "\",";
}

Status Writer::endLine()
{
    m_line += '\n';
    m_mark.bytes += std::ssize(m_line);
    m_mark.crc = extendCrc(m_mark.crc, m_line);
    return m_file.write(m_line.data(), std::ssize(m_line)) == std::ssize(m_line) ? Status() : failure();
}

Status Writer::add(const Slice& slice)
{
    if (slice.rows.empty())
        return {};
    beginLine(slice.key, slice.type);
    m_line.append(1, '"').append(SectionNames.at(static_cast<size_t>(slice.section))) += "\":[";
    for (const Row& row : slice.rows) {
        m_line += row.size() > 1 ? "[" : "";
        for (const std::string& cell : row) {
            appendBytes(m_line, cell);
            m_line += ',';
        }
        m_line.pop_back();
        m_line += row.size() > 1 ? "]," : ",";
    }
    m_line.back() = ']';
    m_line += '}';
    return endLine();
}

Status Writer::add(const KeyEnd& end)
{
    beginLine(end.key, end.type);
    m_line += std::format(R"("length":{},"expires_at_ms":{},"exact":{}}})", end.length,
                          end.expiryMs < 0 ? "null" : std::to_string(end.expiryMs), end.isExact);
    ++m_mark.keys;
    return endLine();
}

Status Writer::finish()
{
    m_line = std::format(R"({{"keys":{},"crc32":{}}})", m_mark.keys, m_mark.crc);
    KC_TRY(endLine());
    return sync();
}

} // namespace kc::archive
