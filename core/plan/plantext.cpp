#include "core/plan/plantext.h"

#include "core/base/text.h"

#include <QLocale>
#include <QRegularExpression>
#include <QTime>

#include <cmath>

namespace kc {
namespace {

struct DurationUnit {
    const char* spellings; // the first is the one that we write
    int64_t milliseconds;
};

constexpr DurationUnit Units[] = {{"d day days", 86'400'000},
                                  {"h hr hour hours", 3'600'000},
                                  {"min m mins minute minutes", 60'000},
                                  {"s sec secs second seconds ", 1000},
                                  {"ms", 1}};

std::unexpected<Error> unreadable(const QString& text, const QString& message)
{
    return fail(Error::Kind::Invalid, message.arg(abbreviated(text.trimmed().toStdString(), 60)));
}

QStringList listItems(const QString& text)
{
    static const QRegularExpression separator("[,\r\n]");
    QStringList items;
    for (const QString& item : text.split(separator)) {
        if (!item.trimmed().isEmpty())
            items << item.trimmed();
    }
    return items;
}

} // namespace

Result<int64_t> parseMilliseconds(const QString& text)
{
    static const QRegularExpression form(R"(^([0-9]{1,13}(?:\.[0-9]+)?)\s*([a-z]*)$)");
    const QRegularExpressionMatch match = form.match(text.trimmed().toLower());
    for (const DurationUnit& unit : Units) {
        const double value = match.captured(1).toDouble() * static_cast<double>(unit.milliseconds);
        if (match.hasMatch() && QString(unit.spellings).split(u' ').contains(match.captured(2)) && value < 1e15)
            return std::llround(value);
    }
    return unreadable(text, QObject::tr("“%1” is not a length of time. Write it like 500ms, 90s, 15min, 2h or 7d."));
}

QString millisecondsText(int64_t milliseconds)
{
    const auto* unit = std::ranges::find_if(
        Units, [&](const DurationUnit& candidate) { return milliseconds % candidate.milliseconds == 0; });
    return QString::number(milliseconds / unit->milliseconds) + QString(unit->spellings).section(u' ', 0, 0);
}

std::vector<std::string> parsePatterns(const QString& text)
{
    std::vector<std::string> patterns;
    for (const QString& item : listItems(text))
        patterns.push_back(bytesFromText(item));
    return patterns;
}

QString patternsText(const std::vector<std::string>& patterns)
{
    static const QRegularExpression outerSpace("^ | $");
    QStringList items;
    for (const std::string& pattern : patterns)
        items << printable(pattern).replace(u',', "\\x2c").replace(outerSpace, "\\x20");
    return items.join(", ");
}

Result<Group> parseGroup(const QString& text)
{
    const QString head = text.section(u'=', 0, 0);
    Group group{bytesFromText(head.section(u'@', 0, 0).trimmed()), parsePatterns(text.section(u'=', 1))};
    if (group.name.empty() || (text.contains(u'=') && group.patterns.empty()))
        return unreadable(text,
                          QObject::tr("“%1” is not a group. Write it like contact=email,phone or prefs@7d=pref_*."));
    if (head.contains(u'@')) {
        KC_LET(ttl, parseMilliseconds(head.section(u'@', 1)));
        group.ttlMs = ttl;
    }
    return group;
}

Result<std::vector<double>> parseBounds(const QString& text)
{
    std::vector<double> bounds;
    for (const QString& item : listItems(text)) {
        bool isNumber = false;
        bounds.push_back(item.toDouble(&isNumber));
        if (!isNumber)
            return unreadable(item, QObject::tr("“%1” is not a score. Write the bounds like 100, 1000, 1e6."));
    }
    return bounds;
}

QString boundsText(const std::vector<double>& bounds)
{
    QStringList items;
    for (const double bound : bounds)
        items << QString::number(bound, std::abs(bound) < 1e15 ? 'f' : 'g', QLocale::FloatingPointShortest);
    return items.join(", ");
}

Result<int> parseUtcOffset(const QString& text)
{
    static const QRegularExpression form(R"(^(?:utc)?([+-]?)([0-9]{1,2})(?::?([0-5][0-9]))?$)");
    const QRegularExpressionMatch match = form.match(text.simplified().remove(u' ').toLower());
    if (!match.hasMatch())
        return unreadable(text, QObject::tr("“%1” is not an offset from UTC. Write it like +08:00 or -5."));
    return (match.captured(1) == "-" ? -1 : 1) * (match.captured(2).toInt() * 60 + match.captured(3).toInt());
}

Result<OffPeak> OffPeak::parse(const QString& text)
{
    static const QRegularExpression form(R"(^([01]?[0-9]|2[0-4]):([0-5][0-9])[-–]([01]?[0-9]|2[0-4]):([0-5][0-9])$)");
    const QRegularExpressionMatch match = form.match(text.simplified().remove(u' '));
    const auto minute = [&](int at) { return match.captured(at).toInt() % 24 * 60 + match.captured(at + 1).toInt(); };
    if (!match.hasMatch() || minute(1) == minute(3))
        return unreadable(text, QObject::tr("“%1” is not a window of time. Write it like 01:00-05:30."));
    return OffPeak{minute(1), minute(3)};
}

QString OffPeak::text() const
{
    const auto clock = [](int minute) { return QTime(minute / 60, minute % 60).toString("HH:mm"); };
    return clock(fromMinute) + u'-' + clock(toMinute);
}

bool OffPeak::contains(int minuteOfDay) const
{
    if (fromMinute < toMinute)
        return minuteOfDay >= fromMinute && minuteOfDay < toMinute;
    return minuteOfDay >= fromMinute || minuteOfDay < toMinute;
}

} // namespace kc
