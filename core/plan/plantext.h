#pragma once

#include "core/plan/plan.h"

namespace kc {

// The parts of a plan as people type them, for the command line and the wizard alike.

// "500ms", "90s", "15 min", "2h", "7d". A bare number is seconds.
Result<int64_t> parseMilliseconds(const QString& text);
QString millisecondsText(int64_t milliseconds); // reads back exactly

// "name, email, addr_*". A comma in a field's name is \x2c.
std::vector<std::string> parsePatterns(const QString& text);
QString patternsText(const std::vector<std::string>& patterns);

// "contact=email,phone", "prefs@7d=pref_*" or, for the rest, "other@1h".
Result<Group> parseGroup(const QString& text);

// "100, 1000, 1e6"
Result<std::vector<double>> parseBounds(const QString& text);
QString boundsText(const std::vector<double>& bounds);

// "+08:00", "-5" or "0", as minutes.
Result<int> parseUtcOffset(const QString& text);

// A time of day in this computer's zone, which may span midnight.
struct OffPeak {
    int fromMinute = 0;
    int toMinute = 0;

    static Result<OffPeak> parse(const QString& text); // "01:00-05:30"
    QString text() const;
    bool contains(int minuteOfDay) const;
    bool operator==(const OffPeak&) const = default;
};

} // namespace kc
