#include "core/scan/keywalk.h"

namespace kc {

Result<KeyFacts> walkKey(Pipeline& pipeline, const MemoryModel& model, const std::string& key, KeyFacts facts,
                         const std::function<void(double)>& onProgress,
                         const std::function<bool(std::span<const ScannedElement>)>& onElements)
{
    ElementReader reader(pipeline, key, facts, ElementReader::Want::Lengths);
    int64_t seen = 0;
    int64_t bytes = 0;
    bool isWanted = true;
    // A list or stream that grows faster than we read would never end.
    while ((isWanted || seen == 0) && !reader.atEnd() && seen <= 2 * facts.length) {
        KC_LET(elements, reader.next(SIZE_MAX));
        for (const ScannedElement& element : elements)
            bytes += model.element(facts.type, element.nameLength, element.valueLength,
                                   parseNumber(element.value).has_value());
        seen += std::ssize(elements);
        isWanted = !onElements || onElements(elements);
        if (onProgress)
            onProgress(std::min(1.0, static_cast<double>(seen) / static_cast<double>(facts.length)));
    }
    facts.gone = seen == 0;
    const bool isCutShort = !isWanted && !reader.atEnd();
    // A cursor can repeat elements, so more than the key had are scaled away.
    if (seen > facts.length || isCutShort)
        bytes = static_cast<int64_t>(static_cast<double>(bytes) * static_cast<double>(facts.length)
                                     / static_cast<double>(seen));
    facts.bytes = bytes + model.container(facts.type, std::ssize(key), facts.length);
    facts.accuracy = isCutShort ? Accuracy::Sampled : Accuracy::Modelled;
    return facts;
}

} // namespace kc
