#include "core/base/units.h"

#include "core/base/bytes.h"

#include <QLocale>
#include <QObject>
#include <QRegularExpression>

#include <array>
#include <cmath>

namespace kc {
namespace {

constexpr std::array ByteUnits{"B", "KiB", "MiB", "GiB", "TiB"};

// The C locale of a server or a cron job would leave long numbers without separators.
QLocale numberLocale()
{
    const QLocale locale;
    return locale.language() == QLocale::C ? QLocale(QLocale::English) : locale;
}

} // namespace

QString formatBytes(int64_t bytes)
{
    auto value = static_cast<double>(bytes);
    size_t unit = 0;
    for (; value >= 1023.5 && unit + 1 < ByteUnits.size(); ++unit)
        value /= 1024;
    const int decimals = unit > 0 && value < 99.95 ? 1 : 0;
    return numberLocale().toString(value, 'f', decimals) + u' ' + ByteUnits[unit];
}

QString formatCount(int64_t count)
{
    return numberLocale().toString(static_cast<qlonglong>(count));
}

QString formatRate(double perSecond)
{
    return numberLocale().toString(perSecond, 'f', perSecond > 0 && perSecond < 9.95 ? 1 : 0);
}

QString formatShare(double fraction)
{
    const double percent = fraction * 100;
    if (percent > 0 && percent < 0.1)
        return u'<' + numberLocale().toString(0.1) + u'%';
    // "100%" must mean all of it.
    if (percent >= 99.5 && percent < 100)
        return QStringLiteral(">99%");
    return formatRate(percent) + u'%';
}

QString formatDuration(Seconds time)
{
    if (time > 0s && time < 1s)
        return QObject::tr("%1 ms").arg(std::ceil(time.count() * 1000));
    if (time > 0s && time < 9.95s)
        return QObject::tr("%1 s").arg(formatRate(time.count()));
    const auto seconds = std::llround(time.count());
    const auto twoUnits = [](const QString& large, long long whole, const QString& small, long long rest) {
        return rest == 0 ? large.arg(whole) : large.arg(whole) + u' ' + small.arg(rest);
    };
    if (seconds < 60)
        return QObject::tr("%1 s").arg(seconds);
    if (seconds < 3600)
        return twoUnits(QObject::tr("%1 min"), seconds / 60, QObject::tr("%1 s"), seconds % 60);
    if (seconds < 86400)
        return twoUnits(QObject::tr("%1 h"), seconds / 3600, QObject::tr("%1 min"), seconds % 3600 / 60);
    return twoUnits(QObject::tr("%1 d"), seconds / 86400, QObject::tr("%1 h"), seconds % 86400 / 3600);
}

QString formatKeyCount(int64_t count)
{
    return count == 1 ? QObject::tr("1 key") : QObject::tr("%1 keys").arg(formatCount(count));
}

Result<int64_t> parseBytes(const QString& text)
{
    // A comma is taken as a thousands separator only where it cannot be a decimal one.
    static const QRegularExpression form(
        R"(^(\d{1,3}(?:,\d{3})+(?=\s*(?:b|bytes?)?$)|\d*\.?\d+)\s*(?:([kmgt])i?)?(?:b|bytes?)?$)");
    const QRegularExpressionMatch match = form.match(text.simplified().toLower());
    const QString unit = match.captured(2);
    const int power = unit.isEmpty() ? 0 : static_cast<int>(QStringLiteral("kmgt").indexOf(unit)) + 1;
    const double bytes = std::ldexp(match.captured(1).remove(u',').toDouble(), 10 * power);
    if (!match.hasMatch() || bytes > 1e15)
        return fail(Error::Kind::Invalid,
                    QObject::tr("“%1” is not a size. Write it like 512, 10 KiB or 1.5 MiB.").arg(text.left(40)));
    return std::llround(bytes);
}

Result<int64_t> parseCount(const QString& text)
{
    bool isNumber = false;
    const qlonglong count = numberLocale().toLongLong(text.simplified().remove(u' '), &isNumber);
    if (!isNumber || count < 0 || count > 1'000'000'000'000)
        return fail(Error::Kind::Invalid,
                    QObject::tr("“%1” is not a count. Write a whole number, like 5000.").arg(text.left(40)));
    return count;
}

QString exactBytesText(int64_t bytes)
{
    size_t unit = 0;
    for (; bytes > 0 && bytes % KiB == 0 && unit + 1 < ByteUnits.size(); ++unit)
        bytes /= KiB;
    return QString::number(bytes) + u' ' + ByteUnits[unit];
}

} // namespace kc
