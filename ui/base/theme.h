#pragma once

#include "core/keys/thresholds.h"
#include "core/store/preferences.h"

#include <QColor>

namespace kc::ui {

void applyTheme(Theme theme);

// The colours of the current theme. Hues are told apart by colour-blind readers too.
namespace colors {

QColor text();
QColor muted();
QColor surface();
QColor border();
QColor accent();
QColor success();
QColor warning();
QColor danger();
QColor ofType(KeyType type);
QColor ofSeverity(Severity severity);

constexpr size_t SeriesCount = 7;
QColor ofSeries(size_t index);

QColor mix(const QColor& from, const QColor& to, double amount);
QColor textOn(const QColor& background);

} // namespace colors
} // namespace kc::ui
