#include "core/keys/keyfacts.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>

namespace kc {
namespace {

constexpr std::array<std::string_view, TypeFamilyCount> BuiltInNames{"",    "string", "hash",   "list",
                                                                     "set", "zset",   "stream", "other"};
constexpr size_t MaxModuleTypes = 256 - TypeFamilyCount;

struct ModuleTypes {
    std::mutex mutex;
    std::deque<std::string> names; // a deque, so that views of the names stay valid
};

ModuleTypes& moduleTypes()
{
    static ModuleTypes types;
    return types;
}

} // namespace

KeyType typeFromName(std::string_view name)
{
    if (const auto* found = std::ranges::find(BuiltInNames, name); found != BuiltInNames.end())
        return static_cast<KeyType>(found - BuiltInNames.begin());

    std::string text;
    appendPrintable(text, name.substr(0, 32));
    auto& [mutex, names] = moduleTypes();
    const std::scoped_lock lock(mutex);
    const auto index = static_cast<size_t>(std::ranges::find(names, text) - names.begin());
    if (index == MaxModuleTypes)
        return KeyType::Other;
    if (index == names.size())
        names.push_back(text);
    return static_cast<KeyType>(TypeFamilyCount + index);
}

std::string_view typeName(KeyType type)
{
    const auto index = static_cast<size_t>(type);
    if (index < TypeFamilyCount)
        return BuiltInNames[index];
    auto& [mutex, names] = moduleTypes();
    const std::scoped_lock lock(mutex);
    return names.at(index - TypeFamilyCount);
}

std::string_view accuracyName(Accuracy accuracy)
{
    constexpr std::array<std::string_view, 4> names{"unknown", "sampled", "modelled", "exact"};
    return names[static_cast<size_t>(accuracy)];
}

} // namespace kc
