#include "core/store/connections.h"

#include "core/store/database.h"
#include "core/store/notes.h"

#include <QRegularExpression>
#include <QUuid>

namespace kc::connections {
namespace {

constexpr qsizetype LongestName = 100;

constexpr std::pair<const char*, QString Profile::*> Texts[] = {
    {"id", &Profile::id},
    {"name", &Profile::name},
    {"color", &Profile::color},
    {"url", &Profile::url},
    {"password_file", &Profile::passwordFile},
    {"sentinel_user", &Profile::sentinelUser},
    {"sentinel_password_file", &Profile::sentinelPasswordFile},
    {"ca_file", &Profile::caFile},
    {"certificate_file", &Profile::certificateFile},
    {"key_file", &Profile::keyFile},
    {"server_name", &Profile::serverName},
    {"ssh_host", &Profile::sshHost},
    {"ssh_config_file", &Profile::sshConfigFile},
    {"address_map", &Profile::addressMap}};

constexpr std::pair<const char*, bool Profile::*> Flags[] = {
    {"has_password", &Profile::hasPassword}, {"has_sentinel_password", &Profile::hasSentinelPassword},
    {"insecure", &Profile::insecure},        {"primary_only", &Profile::primaryOnly},
    {"writable", &Profile::writable},        {"shows_gb18030", &Profile::showsGb18030}};

Result<std::vector<Profile>> listIn(Database& database)
{
    KC_LET(rows, database.run("SELECT * FROM connections ORDER BY name"));
    std::vector<Profile> profiles;
    for (const QVariantMap& row : rows)
        profiles.push_back(fromRow(row));
    return profiles;
}

bool isNamed(const Profile& profile, const QString& name)
{
    return profile.name.compare(name.trimmed(), Qt::CaseInsensitive) == 0;
}

Status checkName(const QString& name)
{
    // The command line tells a name from an address or a path by these.
    static const QRegularExpression unfit(R"([:/\p{Cc}]|^-)");
    if (name.isEmpty() || name.size() > LongestName || name.contains(unfit))
        return fail(Error::Kind::Invalid,
                    QObject::tr("Give the connection a name of up to %1 characters, with no “:” or “/” and no “-” at "
                                "its start.")
                        .arg(LongestName));
    return {};
}

} // namespace

QVariantMap toRow(const Profile& profile)
{
    QVariantMap row;
    for (const auto& [column, member] : Texts)
        row[column] = profile.*member;
    for (const auto& [column, member] : Flags)
        row[column] = profile.*member;
    return row;
}

Profile fromRow(const QVariantMap& row)
{
    Profile profile;
    for (const auto& [column, member] : Texts)
        profile.*member = row[column].toString();
    for (const auto& [column, member] : Flags)
        profile.*member = row[column].toBool();
    return profile;
}

Result<std::vector<Profile>> list()
{
    KC_LET(database, Database::open());
    return listIn(*database);
}

Result<std::optional<Profile>> find(const QString& name)
{
    KC_LET(profiles, list());
    const auto found = std::ranges::find_if(profiles, [&](const Profile& profile) { return isNamed(profile, name); });
    return found == profiles.end() ? std::nullopt : std::optional(*found);
}

Status save(Profile& profile)
{
    Profile saved = profile;
    Secrets dropped;
    KC_TRY(saved.normalise(dropped));
    KC_TRY(checkName(saved.name));
    if (saved.id.isEmpty())
        saved.id = QUuid::createUuid().toString(QUuid::WithoutBraces);

    KC_LET(database, Database::open());
    KC_TRY(database->run("BEGIN IMMEDIATE"));
    KC_LET(others, listIn(*database));
    if (std::ranges::any_of(others,
                            [&](const Profile& other) { return other.id != saved.id && isNamed(other, saved.name); }))
        return fail(Error::Kind::Other,
                    QObject::tr("There is already a connection named “%1”. Choose another name.").arg(saved.name));
    if (const auto old = std::ranges::find(others, saved.id, &Profile::id); old != others.end())
        KC_TRY(notes::copy(*database, *old, saved));
    QStringList columns;
    QVariantList values;
    for (const auto& [column, member] : Texts) {
        columns << column;
        values << saved.*member;
    }
    for (const auto& [column, member] : Flags) {
        columns << column;
        values << saved.*member;
    }
    KC_TRY(database->run(QStringLiteral("INSERT OR REPLACE INTO connections (%1) VALUES (%2)")
                             .arg(columns.join(u','), QStringList(columns.size(), "?").join(u',')),
                         values));
    KC_TRY(database->run("COMMIT"));
    profile = saved;
    return {};
}

Status remove(const Profile& profile)
{
    KC_LET(database, Database::open());
    KC_TRY(database->run("DELETE FROM connections WHERE id = ?", {profile.id}));
    return {};
}

} // namespace kc::connections
