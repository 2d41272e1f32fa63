#pragma once

#include "core/base/result.h"

#include <QJsonObject>
#include <QStringList>

namespace kc::journal {

// The journal's folder, for whoever keeps a kind of job in it.

QString pathOf(const QString& id, const QString& suffix);
QStringList pathsEndingIn(const QString& suffix);
// Takes an id as typed, or the start of one.
Result<QString> findPath(const QString& id, const QString& suffix);

// Replaces the file whole or not at all.
Status write(const QString& path, const QByteArray& bytes);
Result<QByteArray> read(const QString& path);
Result<QJsonObject> readJson(const QString& path);

std::unexpected<Error> cannotWrite(const QString& cause);
Error cannotRead(const QString& path, const Error& cause);

} // namespace kc::journal
