#include "ui/treemap/squarify.h"

#include <algorithm>
#include <numeric>

namespace kc::ui {
namespace {

// How many of the weights make the best strip along a side of this length.
size_t stripLength(std::span<const double> weights, double areaPerWeight, double side)
{
    double sum = 0;
    double least = weights[0];
    double most = weights[0];
    double bestAspect = std::numeric_limits<double>::infinity();
    for (size_t count = 0; count < weights.size(); ++count) {
        sum += weights[count];
        least = std::min(least, weights[count]);
        most = std::max(most, weights[count]);
        const double thickness = sum * areaPerWeight / side;
        const double aspect = std::max(side * most / sum / thickness, thickness / (side * least / sum));
        if (aspect > bestAspect)
            return count;
        bestAspect = aspect;
    }
    return weights.size();
}

} // namespace

std::vector<QRectF> squarify(std::span<const double> weights, QRectF bounds)
{
    std::vector<QRectF> tiles;
    while (!weights.empty()) {
        const double total = std::reduce(weights.begin(), weights.end());
        const bool isWide = bounds.width() >= bounds.height();
        const double side = isWide ? bounds.height() : bounds.width();
        const auto strip = weights.first(stripLength(weights, bounds.width() * bounds.height() / total, side));
        const double sum = std::reduce(strip.begin(), strip.end());
        const double thickness = (isWide ? bounds.width() : bounds.height()) * sum / total;

        double along = 0;
        for (const double weight : strip) {
            const double length = side * weight / sum;
            tiles.push_back(isWide ? QRectF(bounds.left(), bounds.top() + along, thickness, length)
                                   : QRectF(bounds.left() + along, bounds.top(), length, thickness));
            along += length;
        }
        bounds.adjust(isWide ? thickness : 0, isWide ? 0 : thickness, 0, 0);
        weights = weights.subspan(strip.size());
    }
    return tiles;
}

} // namespace kc::ui
