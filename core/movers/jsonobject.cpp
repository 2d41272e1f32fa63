#include "core/movers/jsonobject.h"

#include "core/base/text.h"

#include <QObject>
#include <absl/container/flat_hash_set.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/ostreamwrapper.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include <sstream>

namespace kc {
namespace {

constexpr unsigned Strictly =
    rapidjson::kParseValidateEncodingFlag | rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;

// NOLINTBEGIN(readability-identifier-naming): RapidJSON's names
struct NameCollector : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, NameCollector> {
    bool Key(const char* name, rapidjson::SizeType size, bool /*copy*/)
    {
        if (depth == 1) {
            names.emplace_back(name, size);
            ends.push_back(stream->Tell());
        }
        return true;
    }
    bool StartObject() { return ++depth > 0; }
    bool StartArray() { return ++depth > 0; }
    bool EndObject(rapidjson::SizeType /*count*/) { return --depth >= 0; }
    bool EndArray(rapidjson::SizeType /*count*/) { return --depth >= 0; }

    const rapidjson::MemoryStream* stream = nullptr;
    int64_t depth = 0;
    std::vector<std::string> names;
    std::vector<size_t> ends; // just past each name's closing quote
};
// NOLINTEND(readability-identifier-naming)

// Inside a string every quote follows a backslash, and the opening one cannot.
size_t startOfString(std::string_view text, size_t end)
{
    size_t quote = end - 1;
    do
        quote = text.rfind('"', quote - 1);
    while (text[quote - 1] == '\\');
    return quote;
}

std::unexpected<Error> notAnObject(const QString& cause)
{
    return fail(Error::Kind::Changed, QObject::tr("It is not a JSON object: %1").arg(cause));
}

} // namespace

Result<std::vector<JsonProperty>> parseJsonObject(std::string_view text)
{
    rapidjson::MemoryStream stream(text.data(), text.size());
    NameCollector collector;
    collector.stream = &stream;
    const rapidjson::ParseResult parsed = rapidjson::Reader().Parse<Strictly>(stream, collector);
    if (parsed.IsError())
        return notAnObject(QObject::tr("at byte %1: %2").arg(parsed.Offset()).arg(GetParseError_En(parsed.Code())));
    if (stream.Tell() != text.size())
        return notAnObject(QObject::tr("byte %1 is zero.").arg(stream.Tell()));
    if (const char first = text[text.find_first_not_of(JsonSpace)]; first != '{')
        return notAnObject(first == '[' ? QObject::tr("it is an array.") : QObject::tr("it is a single value."));

    std::vector<JsonProperty> properties;
    absl::flat_hash_set<std::string_view> names;
    for (size_t i = 0; i < collector.names.size(); ++i) {
        if (!names.insert(collector.names[i]).second)
            return notAnObject(
                QObject::tr("it has two properties named “%1”.").arg(abbreviated(collector.names[i], 60)));
        const bool isLast = i + 1 == collector.names.size();
        const size_t separator = isLast ? text.rfind('}') : text.rfind(',', startOfString(text, collector.ends[i + 1]));
        const size_t start = text.find_first_not_of(JsonSpace, text.find(':', collector.ends[i]) + 1);
        const size_t end = text.find_last_not_of(JsonSpace, separator - 1) + 1;
        properties.push_back({collector.names[i], text.substr(start, end - start)});
    }
    return properties;
}

std::string jsonString(std::string_view text)
{
    std::ostringstream json;
    rapidjson::OStreamWrapper stream(json);
    rapidjson::Writer<rapidjson::OStreamWrapper>(stream).String(text.data(),
                                                                static_cast<rapidjson::SizeType>(text.size()));
    return std::move(json).str();
}

} // namespace kc
