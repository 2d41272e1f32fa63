#include "core/redis/features.h"

#include "core/base/slot.h"

namespace kc {
namespace {

Result<std::optional<std::string>> setting(Connection& connection, std::string_view name)
{
    KC_LET(replies, connection.attempt({"CONFIG", "GET", name}));
    if (!replies || replies->front().size() != 2)
        return std::nullopt;
    return std::string(replies->front()[1].text());
}

} // namespace

std::string unusedKeyIn(size_t slot)
{
    return std::string(UnusedKey) + '{' + std::to_string(numberInSlot(slot)) + '}';
}

Result<Features> Features::prepareForReading(Connection& connection, std::string_view unusedKey)
{
    KC_TRY(connection.prefetch({{"CLIENT", "SETNAME", "keycleave"},
                                {"CLIENT", "NO-TOUCH", "ON"},
                                {"MEMORY", "USAGE", unusedKey, "SAMPLES", "1"},
                                {"TIME"},
                                {"CONFIG", "GET", "key-memory-histograms"},
                                {"CONFIG", "GET", "list-compress-depth"},
                                {"INFO", "default"}, // for the session and its pacer, which ask next
                                {"INFO", "cpu"}}));
    Features features;
    KC_LET(named, connection.enable({"CLIENT", "SETNAME", "keycleave"}));
    static_cast<void>(named);
    KC_LET(noTouch, connection.enable({"CLIENT", "NO-TOUCH", "ON"}));
    features.noTouch = noTouch;

    KC_LET(usage, connection.attempt({"MEMORY", "USAGE", unusedKey, "SAMPLES", "1"}));
    features.memoryUsage = usage.has_value();
    KC_LET(time, connection.attempt({"TIME"}));
    features.time = time && time->front().size() == 2;

    // These histograms are drawn from a total that the server keeps for each key, whether they are on or not.
    KC_LET(histograms, setting(connection, "key-memory-histograms"));
    features.runningTotals = histograms.has_value();
    KC_LET(compression, setting(connection, "list-compress-depth"));
    features.compressedLists = compression.value_or("0") != "0";
    return features;
}

} // namespace kc
