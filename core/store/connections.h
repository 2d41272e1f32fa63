#pragma once

#include "core/store/profile.h"

#include <QVariantMap>

namespace kc::connections {

// The saved connections. Each call opens the store afresh, so it sees what other processes have saved.

// A profile's stored form, by the names of its columns.
QVariantMap toRow(const Profile& profile);
Profile fromRow(const QVariantMap& row);

Result<std::vector<Profile>> list();
// Ignores letter case and spaces around the name.
Result<std::optional<Profile>> find(const QString& name);
// Adds the profile and gives it an id, or replaces the one with its id. A password in its URL is dropped.
Status save(Profile& profile);
Status remove(const Profile& profile);

} // namespace kc::connections
