#include "core/store/database.h"

#include "core/store/preferences.h"

#include <QFile>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>
#include <QUuid>

namespace kc {
namespace {

constexpr int ApplicationId = 0x4b434c56; // "KCLV"

// Entry n takes a store from version n to n + 1. One that has been released never changes.
constexpr std::array Migrations{R"(
    CREATE TABLE connections (
        id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE, color TEXT, url TEXT NOT NULL,
        password_file TEXT, sentinel_user TEXT, sentinel_password_file TEXT,
        ca_file TEXT, certificate_file TEXT, key_file TEXT, server_name TEXT,
        ssh_host TEXT, ssh_config_file TEXT, address_map TEXT,
        has_password INTEGER, has_sentinel_password INTEGER, insecure INTEGER, primary_only INTEGER,
        writable INTEGER, shows_gb18030 INTEGER))",
                                R"(
    CREATE TABLE notes (
        scope TEXT NOT NULL, db INTEGER NOT NULL, target TEXT NOT NULL,
        owner TEXT, endpoint TEXT, note TEXT, accepted INTEGER, PRIMARY KEY (scope, db, target)))"};

std::unexpected<Error> damaged(const QString& evidence)
{
    return fail(Error::Kind::File,
                QObject::tr("The store %1 is damaged (%2). It was left as it is: restore it from a backup, or move it "
                            "away to start afresh.")
                    .arg(Database::path(), evidence));
}

std::unexpected<Error> failure(const QSqlError& error)
{
    const int code = error.nativeErrorCode().toInt() % 256;
    if (code == 1 || code == 11 || code == 26) // a missing table, SQLITE_CORRUPT, SQLITE_NOTADB
        return damaged(error.databaseText());
    return fail(Error::Kind::File,
                QObject::tr("Cannot use the store %1: %2. Check its permissions and the free space.")
                    .arg(Database::path(), error.text().trimmed()));
}

} // namespace

QString Database::path()
{
    return dataDirectory() + "/store.sqlite";
}

Database::Database()
    : m_connection(QUuid::createUuid().toString())
{
}

Database::~Database()
{
    QSqlDatabase::removeDatabase(m_connection);
}

Result<std::unique_ptr<Database>> Database::open()
{
    if (QFile file(path()); !file.exists())
        file.open(QIODevice::WriteOnly | QIODevice::NewOnly, QFile::ReadOwner | QFile::WriteOwner);
    else if (file.size() == 1) // SQLite would take it for an empty one
        return damaged(QObject::tr("it is one byte long"));
    std::unique_ptr<Database> database(new Database);
    KC_TRY(database->prepare());
    return database;
}

Status Database::prepare()
{
    QSqlDatabase connection = QSqlDatabase::addDatabase("QSQLITE", m_connection);
    connection.setDatabaseName(path());
    if (!connection.open())
        return failure(connection.lastError());
    KC_LET(check, run("PRAGMA quick_check(1)"));
    if (const QString verdict = check.value(0).value("quick_check").toString(); verdict != "ok")
        return damaged(verdict.simplified());
    KC_LET(owner, number("PRAGMA application_id"));
    KC_LET(seen, number("PRAGMA user_version"));
    if (owner == ApplicationId && seen == std::ssize(Migrations))
        return {};

    KC_TRY(run("BEGIN IMMEDIATE")); // another process may be doing the same; closing rolls it back
    KC_LET(application, number("PRAGMA application_id"));
    KC_LET(version, number("PRAGMA user_version"));
    KC_LET(tables, number("SELECT count(*) FROM sqlite_master"));
    if (version < 0 || (application != ApplicationId && (tables > 0 || version > 0)))
        return damaged(QObject::tr("it is not Keycleave's"));
    if (version > std::ssize(Migrations))
        return fail(Error::Kind::File,
                    QObject::tr("The store %1 was written by a later Keycleave. Use that version.").arg(path()));
    for (const char* migration : std::span(Migrations).subspan(static_cast<size_t>(version)))
        KC_TRY(run(migration));
    KC_TRY(run(QStringLiteral("PRAGMA application_id = %1").arg(ApplicationId)));
    KC_TRY(run(QStringLiteral("PRAGMA user_version = %1").arg(Migrations.size())));
    KC_TRY(run("COMMIT"));
    return {};
}

Result<qlonglong> Database::number(const QString& statement)
{
    KC_LET(rows, run(statement));
    return rows.value(0).values().value(0).toLongLong();
}

Result<QList<QVariantMap>> Database::run(const QString& statement, const QVariantList& values)
{
    QSqlQuery query(QSqlDatabase::database(m_connection, false));
    if (!query.prepare(statement))
        return failure(query.lastError());
    for (const QVariant& value : values)
        query.addBindValue(value);
    QList<QVariantMap> rows;
    for (query.exec(); query.isSelect() && query.next();) {
        const QSqlRecord record = query.record();
        QVariantMap& row = rows.emplace_back();
        for (int column = 0; column < record.count(); ++column)
            row[record.fieldName(column)] = record.value(column);
    }
    if (query.lastError().isValid())
        return failure(query.lastError());
    return rows;
}

} // namespace kc
