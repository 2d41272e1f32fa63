#pragma once

#include "core/keys/patterntree.h"

#include <QRectF>

namespace kc::ui {

enum class Measure { Memory, KeyCount };

struct Tile {
    enum class Kind {
        Frame,   // a pattern, with its parts drawn inside
        Pattern, // a pattern in one piece
        Key,
        Rest, // what is left of a pattern beside the parts that have tiles of their own
    };

    Kind kind = Kind::Pattern;
    PatternId pattern = RootPattern;
    Tally tally;
    KeyType type = KeyType::Unknown;
    const ListedKey* key = nullptr; // points into the tree
    QRectF rect;
};

// The tiles of everything under `root`. A frame comes before the tiles inside it.
std::vector<Tile> layOutTiles(const PatternTree& tree, PatternId root, Measure measure, const QRectF& bounds,
                              double headerHeight);

} // namespace kc::ui
