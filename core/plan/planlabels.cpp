#include "core/base/units.h"
#include "core/plan/layout.h"

#include <QObject>

namespace kc {

QString SplitPlan::summary() const
{
    switch (strategy) {
    case Strategy::Buckets:
        return buckets == 1 ? QObject::tr("1 bucket") : QObject::tr("%1 buckets").arg(formatCount(buckets));
    case Strategy::Groups:
        return QObject::tr("%1 groups").arg(Layout(*this).fixedLabels().size());
    case Strategy::ScoreRanges:
        return QObject::tr("%1 score ranges").arg(formatCount(std::ssize(bounds) + 1));
    case Strategy::Periods:
        return period == Period::Day ? QObject::tr("a part for each day") : QObject::tr("a part for each month");
    case Strategy::Pages:
        return QObject::tr("pages of %1 items").arg(formatCount(pageSize));
    case Strategy::Chunks:
        return QObject::tr("chunks of %1").arg(formatBytes(chunkBytes));
    case Strategy::JsonHash:
        return QObject::tr("a hash of its properties");
    case Strategy::JsonKeys:
        return QObject::tr("a key for each property");
    }
    return {};
}

QString strategyTitle(Strategy strategy, KeyType type)
{
    switch (strategy) {
    case Strategy::Buckets:
        return QObject::tr("Buckets");
    case Strategy::Groups:
        return type == KeyType::Hash ? QObject::tr("Field groups") : QObject::tr("Groups by pattern");
    case Strategy::ScoreRanges:
        return QObject::tr("Score ranges");
    case Strategy::Periods:
        return QObject::tr("Days or months");
    case Strategy::Pages:
        return QObject::tr("Ordered pages");
    case Strategy::Chunks:
        return QObject::tr("Chunks");
    case Strategy::JsonHash:
        return QObject::tr("JSON object as a hash");
    case Strategy::JsonKeys:
        return QObject::tr("A key for each JSON property");
    }
    return {};
}

QString strategyExplanation(Strategy strategy, KeyType type)
{
    switch (strategy) {
    case Strategy::Buckets:
        return QObject::tr("Parts of even size. A hash of each element's name says which part holds it.");
    case Strategy::Groups:
        return type == KeyType::Hash
            ? QObject::tr("Fields that are used together stay together, and each group can have its own TTL.")
            : QObject::tr("Members go to a named part by a pattern, such as eu:* and us:*.");
    case Strategy::ScoreRanges:
        return QObject::tr("A part for each band of scores, so a range or the top ten reads few parts.");
    case Strategy::Periods:
        return type == KeyType::List
            ? QObject::tr("Each item goes to the day or month of a time found in it, so old periods can be dropped.")
            : QObject::tr("For scores that are times: a part for each period, so old periods can be dropped.");
    case Strategy::Pages:
        return QObject::tr("Numbered pages that keep the order: still first in, first out.");
    case Strategy::Chunks:
        return QObject::tr("Pieces of equal size with a manifest, so no single command moves the whole value.");
    case Strategy::JsonHash:
        return QObject::tr("A field for each top-level property, so one can be read without the others.");
    case Strategy::JsonKeys:
        return QObject::tr("A string for each top-level property. Best for a few large properties.");
    }
    return {};
}

} // namespace kc
