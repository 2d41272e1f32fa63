#include "core/movers/elementmover.h"

#include "core/movers/reconciler.h"

namespace kc {

Status ElementMover::cut(std::span<const KeyProbe> sources, const OnPiece& onPiece,
                         const std::function<Status()>& afterSlice)
{
    return reader().read(sources, [&](std::span<const Found> found) {
        for (const Found& one : found)
            onPiece(one.key, labelOf(layout(), one.element), one.element);
        return afterSlice();
    });
}

// Two scans and no look-ups: the sides are equal if their digests add up and every element is in its own part.
Result<Verdict> ElementMover::compareAtRest(std::span<PartSet> sets, Baseline* baseline)
{
    bool isEqual = true;
    const auto checkPlace = [&](size_t set, size_t part, const Element& element) {
        isEqual = isEqual && labelOf(layout(), element) == sets[set].labels[part];
    };
    KC_LET(digests, digestBoth(sets, baseline, {}, checkPlace));
    Verdict verdict;
    for (size_t set = 0; set < sets.size(); ++set) {
        isEqual = isEqual && digests.sources[set].holdsSameAsAll(digests.parts[set]);
        verdict.comparison.elements += digests.sources[set].length;
        verdict.comparison.parts += sets[set].partCount();
    }
    return isEqual ? verdict : compareLive(sets);
}

Result<Verdict> ElementMover::compareLive(std::span<PartSet> sets)
{
    return Reconciler(reader(), catalog(), layout(), sets, std::nullopt).run();
}

Result<bool> ElementMover::canAdopt(std::span<PartSet> sets)
{
    Reconciler reconciler(reader(), catalog(), layout(), sets, std::nullopt);
    KC_TRY(reconciler.checkParts());
    return reconciler.verdict().comparison.isClean();
}

Result<bool> ElementMover::copyToParts(std::span<PartSet> sets)
{
    // Writing blindly is several times faster than looking first, so it pays while much is missing.
    std::vector<KeyProbe> from = sourcesOf(sets);
    bool fills = false;
    bool reconciles = false;
    for (size_t i = 0; i < sets.size(); ++i) {
        // Its manifest would outlast it. Beside dual writes it must, as the application may be adding to it.
        if (!from[i].exists() && !layout().isFixed() && !plan().dualWrites)
            KC_TRY(catalog().remove(sets[i], sets[i].labels, true));
        const int64_t copied = sets[i].partsLength();
        reconciles = reconciles || copied > 0;
        if (2 * copied < from[i].length)
            fills = true;
        else
            from[i] = {};
    }
    KC_TRY(fill(sets, from));
    if (!reconciles)
        return fills;
    KC_LET(verdict, Reconciler(reader(), catalog(), layout(), sets, Side::Parts).run());
    return fills || !verdict.comparison.isClean();
}

Result<bool> ElementMover::copyToSources(std::span<PartSet> sets)
{
    KC_LET(verdict, Reconciler(reader(), catalog(), layout(), sets, Side::Source).run());
    return !verdict.comparison.isClean();
}

} // namespace kc
