#pragma once

#include <QRectF>

#include <span>
#include <vector>

namespace kc::ui {

// Fills `bounds` with one rectangle for each weight, in proportion and as square as it can (Bruls, Huizing and van
// Wijk, "Squarified Treemaps"). The weights must be positive, and should be sorted largest first.
std::vector<QRectF> squarify(std::span<const double> weights, QRectF bounds);

} // namespace kc::ui
