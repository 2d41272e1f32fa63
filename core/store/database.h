#pragma once

#include "core/base/result.h"

#include <QList>
#include <QVariantMap>

namespace kc {

// The SQLite file that the window and the command line share, open on one thread.
// A file that is damaged, not ours or from a later version is never written to.
class Database {
public:
    static QString path();
    static Result<std::unique_ptr<Database>> open();
    ~Database();
    Q_DISABLE_COPY_MOVE(Database)

    // Each row maps the names of its columns to their values.
    Result<QList<QVariantMap>> run(const QString& statement, const QVariantList& values = {});

private:
    Database();
    Status prepare();
    Result<qlonglong> number(const QString& statement);

    QString m_connection;
};

} // namespace kc
