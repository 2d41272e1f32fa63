#include "core/archive/jsonline.h"

#include <rapidjson/reader.h>

#include <utility>

namespace kc::archive {
namespace {

constexpr size_t MostDepth = 8;

// RapidJSON's own tree does not compile with GCC 16 in Debian's version.
struct Builder : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
    using Kind = Json::Kind;

    std::vector<Json> open = std::vector<Json>(1);

    bool add(Json value)
    {
        std::vector<Json>& siblings = open.back().children;
        siblings.reserve(2);
        siblings.push_back(std::move(value));
        return true;
    }

    bool begin(Json::Kind kind)
    {
        open.push_back({kind});
        return open.size() <= MostDepth;
    }

    bool end()
    {
        Json value = std::move(open.back());
        open.pop_back();
        return add(std::move(value));
    }

    bool Default() { return add({Kind::Other}); }
    bool Null() { return add({}); }
    bool Bool(bool value) { return add({value ? Kind::Other : Kind::False}); }
    bool Uint(unsigned value) { return Uint64(value); }
    bool Uint64(uint64_t value)
    {
        return std::in_range<int64_t>(value) ? add({Kind::Count, static_cast<int64_t>(value)}) : Default();
    }
    bool String(const char* text, rapidjson::SizeType size, bool) { return add({Kind::Text, -1, {text, size}}); }
    bool StartObject() { return begin(Kind::Object); }
    bool EndObject(rapidjson::SizeType) { return end(); }
    bool StartArray() { return begin(Kind::Array); }
    bool EndArray(rapidjson::SizeType) { return end(); }
};

} // namespace

Json Json::parse(std::string& line)
{
    Builder builder;
    rapidjson::InsituStringStream input(line.data());
    if (line.contains('\0') || rapidjson::Reader().Parse<rapidjson::kParseInsituFlag>(input, builder).IsError())
        return {};
    return std::move(builder.open[0].children[0]);
}

const Json& Json::operator[](std::string_view name) const
{
    static const Json none;
    for (size_t i = 0; kind == Kind::Object && i < children.size(); i += 2) {
        if (children[i].text == name)
            return children[i + 1];
    }
    return none;
}

} // namespace kc::archive
