#include "ui/treemap/tilelayout.h"

#include "ui/treemap/squarify.h"

namespace kc::ui {
namespace {

constexpr double LeastTileArea = 36; // anything smaller could not be pointed at
constexpr double LeastKeyArea = 900; // a key gets a tile of its own where it stands out
constexpr int MaxNesting = 3;
constexpr size_t MaxFramedTiles = 1500;

double weightOf(const Tally& tally, Measure measure)
{
    return static_cast<double>(measure == Measure::Memory ? tally.bytes : tally.keys);
}

Tile keyTile(PatternId pattern, const ListedKey& key)
{
    return {Tile::Kind::Key, pattern, {1, std::max<int64_t>(key.facts.bytes, 0)}, key.facts.type, &key};
}

// The parts of a pattern that are worth a tile in this much room, and one tile for the rest.
std::vector<Tile> partsOf(const PatternTree& tree, PatternId id, Measure measure, double area, bool isRoot)
{
    const PatternTree::Node& node = tree.node(id);
    const double areaPerWeight = area / weightOf(node.total, measure);
    std::vector<Tile> parts;
    Tally rest = node.total;
    const auto offer = [&](const Tile& tile, double leastArea) {
        if (!(weightOf(tile.tally, measure) * areaPerWeight >= leastArea))
            return;
        parts.push_back(tile);
        rest = {rest.keys - tile.tally.keys, rest.bytes - tile.tally.bytes};
    };
    for (const PatternId childId : node.children) {
        const PatternTree::Node& child = tree.node(childId);
        const bool isOneKey = child.total.keys == 1 && child.own.keys == 1;
        offer(isOneKey ? keyTile(childId, child.largest[0])
                       : Tile{Tile::Kind::Pattern, childId, child.total, child.mainType()},
              LeastTileArea);
    }
    for (const ListedKey& key : node.largest)
        offer(keyTile(id, key), isRoot ? LeastTileArea : LeastKeyArea);
    if (weightOf(rest, measure) > 0) {
        const auto kind = parts.empty() ? Tile::Kind::Pattern : Tile::Kind::Rest;
        parts.push_back({kind, id, rest, node.children.empty() || parts.empty() ? node.mainType() : KeyType::Unknown});
    }
    std::ranges::stable_sort(parts, std::greater(), [&](const Tile& tile) { return weightOf(tile.tally, measure); });
    return parts;
}

void place(std::vector<Tile> parts, Measure measure, const QRectF& bounds, std::vector<Tile>& tiles)
{
    std::vector<double> weights(parts.size());
    std::ranges::transform(parts, weights.begin(), [&](const Tile& part) { return weightOf(part.tally, measure); });
    const std::vector<QRectF> rects = squarify(weights, bounds);
    for (size_t i = 0; i < parts.size(); ++i) {
        parts[i].rect = rects[i];
        tiles.push_back(parts[i]);
    }
}

} // namespace

std::vector<Tile> layOutTiles(const PatternTree& tree, PatternId root, Measure measure, const QRectF& bounds,
                              double headerHeight)
{
    std::vector<Tile> tiles;
    if (bounds.isEmpty())
        return tiles;
    place(partsOf(tree, root, measure, bounds.width() * bounds.height(), true), measure, bounds, tiles);

    size_t next = 0;
    for (int nesting = 1; nesting < MaxNesting; ++nesting) {
        for (const size_t levelEnd = tiles.size(); next < levelEnd && tiles.size() < MaxFramedTiles; ++next) {
            const QRectF inside = tiles[next].rect.adjusted(3, headerHeight, -3, -3);
            if (tiles[next].kind != Tile::Kind::Pattern || inside.width() < 3 * headerHeight
                || inside.height() < 2 * headerHeight)
                continue;
            std::vector<Tile> parts =
                partsOf(tree, tiles[next].pattern, measure, inside.width() * inside.height(), false);
            if (parts.size() < 2)
                continue;
            tiles[next].kind = Tile::Kind::Frame;
            place(std::move(parts), measure, inside, tiles);
        }
    }
    return tiles;
}

} // namespace kc::ui
