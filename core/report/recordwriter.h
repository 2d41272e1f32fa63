#pragma once

#include "core/report/exportfile.h"

#include <QJsonObject>

#include <optional>
#include <vector>

namespace kc {

enum class ExportFormat { Csv, Json };

// Streams a table as CSV, or as a JSON object with the fields of `summary` and an array of "keys".
// Values are given in the order of the columns. One that is not known is empty in CSV and null in JSON.
class RecordWriter {
public:
    RecordWriter(ExportFile& file, ExportFormat format, const std::vector<std::string_view>& columns,
                 const QJsonObject& summary);

    void name(std::string_view bytes); // any bytes, written in their text form
    void word(std::string_view text);  // already in text form; empty if not known
    void integer(std::optional<int64_t> value);
    void rate(std::optional<double> value);
    void flag(bool value);
    Status endRecord();

    Status finish();

private:
    void beginValue();
    void appendText(std::string_view text);
    void appendUnknown();

    ExportFile& m_file;
    bool m_isJson;
    std::vector<std::string> m_prefixes;
    size_t m_column = 0;
    bool m_hasRecords = false;
    std::string m_buffer;
    std::string m_text;
};

} // namespace kc
