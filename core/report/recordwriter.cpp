#include "core/report/recordwriter.h"

#include "core/base/bytes.h"
#include "core/base/text.h"

#include <QJsonDocument>

namespace kc {

RecordWriter::RecordWriter(ExportFile& file, ExportFormat format, const std::vector<std::string_view>& columns,
                           const QJsonObject& summary)
    : m_file(file)
    , m_isJson(format == ExportFormat::Json)
{
    if (m_isJson) {
        m_buffer = QJsonDocument(summary).toJson(QJsonDocument::Compact).toStdString();
        m_buffer.back() = ',';
        m_buffer += "\"keys\":[";
    } else if (!file.isStandardOutput()) {
        m_buffer = "\xEF\xBB\xBF"; // without it, Excel does not read UTF-8
    }
    for (const std::string_view column : columns) {
        const std::string comma = m_prefixes.empty() ? "" : ",";
        m_prefixes.push_back(m_isJson ? comma + '"' + std::string(column) + "\":" : comma);
        if (!m_isJson)
            m_buffer.append(comma).append(column);
    }
    if (!m_isJson)
        m_buffer += '\n';
}

void RecordWriter::beginValue()
{
    if (m_isJson && m_column == 0)
        m_buffer += m_hasRecords ? ",\n{" : "\n{";
    m_buffer += m_prefixes[m_column++];
}

// The text form has no control characters, so only quotes and backslashes need care.
void RecordWriter::appendText(std::string_view text)
{
    if (!m_isJson && !text.empty() && std::string_view("=+-@").contains(text[0])) {
        std::string defused;
        appendEscapedByte(defused, text[0]);
        m_text = defused.append(text.substr(1));
        text = m_text;
    }
    // Some spreadsheets split at semicolons, and some trim spaces.
    const auto needsQuotes = [](char c) { return c == '"' || c == ',' || c == ';' || c == ' '; };
    if (!m_isJson && !text.empty() && std::ranges::none_of(text, needsQuotes)) {
        m_buffer += text;
        return;
    }
    m_buffer += '"';
    for (const char c : text) {
        if (c == '"' || (m_isJson && c == '\\'))
            m_buffer += m_isJson ? '\\' : '"';
        m_buffer += c;
    }
    m_buffer += '"';
}

void RecordWriter::appendUnknown()
{
    if (m_isJson)
        m_buffer += "null";
}

void RecordWriter::name(std::string_view bytes)
{
    beginValue();
    m_text.clear();
    appendPrintable(m_text, bytes);
    appendText(m_text);
}

void RecordWriter::word(std::string_view text)
{
    beginValue();
    if (text.empty())
        appendUnknown();
    else
        appendText(text);
}

void RecordWriter::integer(std::optional<int64_t> value)
{
    beginValue();
    if (value)
        appendNumber(m_buffer, *value);
    else
        appendUnknown();
}

void RecordWriter::rate(std::optional<double> value)
{
    beginValue();
    if (value)
        m_buffer += QByteArray::number(*value, 'f', 2).constData();
    else
        appendUnknown();
}

void RecordWriter::flag(bool value)
{
    beginValue();
    m_buffer += value ? "true" : "false";
}

Status RecordWriter::endRecord()
{
    m_buffer += m_isJson ? '}' : '\n';
    m_column = 0;
    m_hasRecords = true;
    if (m_buffer.size() < 256 * KiB)
        return {};
    KC_TRY(m_file.write(m_buffer));
    m_buffer.clear();
    return {};
}

Status RecordWriter::finish()
{
    if (m_isJson)
        m_buffer += "\n]}\n";
    KC_TRY(m_file.write(m_buffer));
    return m_file.commit();
}

} // namespace kc
