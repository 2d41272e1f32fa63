#include "core/store/preferences.h"

#include <QDir>
#include <QSettings>
#include <QStandardPaths>

namespace kc {
namespace {

constexpr int FormatVersion = 1;

QString filePath()
{
    return dataDirectory() + "/preferences.ini";
}

QStringList themeNames()
{
    return {"system", "light", "dark"};
}

template <typename Chosen>
auto numbersOf(Chosen& preferences)
{
    auto& limits = preferences.thresholds;
    return std::array{std::pair("memoryBudget", &preferences.memoryBudget),
                      std::pair("thresholds/bigBytes", &limits.bytes.big),
                      std::pair("thresholds/severeBytes", &limits.bytes.severe),
                      std::pair("thresholds/bigFields", &limits.hashFields.big),
                      std::pair("thresholds/severeFields", &limits.hashFields.severe),
                      std::pair("thresholds/bigElements", &limits.elements.big),
                      std::pair("thresholds/severeElements", &limits.elements.severe),
                      std::pair("thresholds/hotCallsPerMinute", &limits.hotCallsPerMinute),
                      std::pair("thresholds/hotSharePercent", &limits.hotSharePercent),
                      std::pair("thresholds/hotShareFloor", &limits.hotShareFloor)};
}

} // namespace

QString dataDirectory()
{
    QString path = QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/keycleave";
    QDir().mkpath(path);
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    return path;
}

Preferences Preferences::load()
{
    const QSettings file(filePath(), QSettings::IniFormat);
    Preferences preferences;
    for (const auto& [name, number] : numbersOf(preferences)) {
        bool isNumber = false;
        const qlonglong value = file.value(name).toLongLong(&isNumber);
        if (isNumber && value >= 0 && value <= 1'000'000'000'000'000)
            *number = value;
    }
    preferences.memoryBudget = std::max(preferences.memoryBudget, Ledger::LeastBudget);
    preferences.thresholds.strict = file.value("thresholds/strict").toBool();
    preferences.theme =
        static_cast<Theme>(std::max<qsizetype>(0, themeNames().indexOf(file.value("theme").toString())));
    return preferences;
}

Status Preferences::save() const
{
    QSettings file(filePath(), QSettings::IniFormat);
    file.setValue("version", std::max(FormatVersion, file.value("version").toInt()));
    for (const auto& [name, number] : numbersOf(*this))
        file.setValue(name, static_cast<qlonglong>(*number));
    file.setValue("thresholds/strict", thresholds.strict);
    file.setValue("theme", themeNames().at(static_cast<int>(theme)));
    file.sync();
    if (file.status() == QSettings::AccessError)
        return fail(Error::Kind::File,
                    QObject::tr("Cannot save %1, so this change lasts only until you quit. Check the folder's "
                                "permissions and free space.")
                        .arg(filePath()));
    QFile::setPermissions(filePath(), QFile::ReadOwner | QFile::WriteOwner);
    return {};
}

} // namespace kc
