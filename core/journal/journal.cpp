#include "core/journal/journal.h"

#include "core/base/bytes.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/journal/files.h"
#include "core/store/preferences.h"

#include <QDir>
#include <QJsonDocument>
#include <QRandomGenerator>
#include <QSaveFile>
#include <QSysInfo>

namespace kc::journal {
namespace {

constexpr int64_t LargestFile = 1 * GiB; // the digests of the largest family, as text

QDir directory()
{
    return {dataDirectory() + "/jobs"};
}

QString baselinePath(const QString& id, const std::string& name)
{
    return pathOf(id, u'.' + QString::fromStdString(name) + ".digests");
}

auto about(const QString& path)
{
    return std::bind_front(cannotRead, path);
}

Result<JobRecord> load(const QString& path)
{
    return readJson(path).and_then(JobRecord::fromJson).transform_error(about(path));
}

// Paths and keychain entries mean nothing on another computer, and a file from one must not point at ours.
Profile portable(const Profile& profile)
{
    return {.name = profile.name,
            .url = profile.url,
            .sentinelUser = profile.sentinelUser,
            .serverName = profile.serverName,
            .sshHost = profile.sshHost,
            .addressMap = profile.addressMap,
            .hasPassword = profile.hasPassword || !profile.passwordFile.isEmpty(),
            .hasSentinelPassword = profile.hasSentinelPassword || !profile.sentinelPasswordFile.isEmpty(),
            .primaryOnly = profile.primaryOnly,
            .writable = profile.writable,
            .showsGb18030 = profile.showsGb18030};
}

} // namespace

QString pathOf(const QString& id, const QString& suffix)
{
    return directory().filePath(id + suffix);
}

QStringList pathsEndingIn(const QString& suffix)
{
    QStringList paths;
    for (const QFileInfo& file : directory().entryInfoList({u'*' + suffix}, QDir::Files))
        paths << file.filePath();
    return paths;
}

Result<QString> findPath(const QString& id, const QString& suffix)
{
    const QString start = id.trimmed().toLower();
    QStringList files = directory().entryList({u'*' + suffix}, QDir::Files);
    files.removeIf([&](const QString& name) { return start.isEmpty() || !name.startsWith(start); });
    if (files.size() == 1)
        return directory().filePath(files[0]);
    const QString message = files.isEmpty()
        ? (suffix == ".json" ? QObject::tr("There is no job “%1” on this computer. Check the id, or import the job.")
                             : QObject::tr("There is no remedy “%1” on this computer. Check the id."))
        : QObject::tr("More than one job's id starts with “%1”. Give more of it.");
    return fail(Error::Kind::Other, message.arg(abbreviated(start.toStdString(), 40)));
}

std::unexpected<Error> cannotWrite(const QString& cause)
{
    return fail(Error::Kind::File,
                QObject::tr("The journal in %1 cannot be written: %2. Check its permissions and the free space.")
                    .arg(directory().path(), cause));
}

Status write(const QString& path, const QByteArray& bytes)
{
    directory().mkpath(".");
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner)
        || file.write(bytes) != bytes.size() || !file.flush() || !file.commit())
        return cannotWrite(file.errorString());
    return {};
}

Result<QByteArray> read(const QString& path)
{
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
        return fail(Error::Kind::File, QObject::tr("It is not a file that can be opened."));
    if (file.size() > LargestFile)
        return fail(Error::Kind::File, QObject::tr("It is larger than %1.").arg(formatBytes(LargestFile)));
    return file.readAll();
}

Result<QJsonObject> readJson(const QString& path)
{
    KC_LET(bytes, read(path));
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(bytes, &error);
    if (document.isNull())
        return fail(Error::Kind::File,
                    QObject::tr("It is not JSON in UTF-8: %1 at byte %2.").arg(error.errorString()).arg(error.offset));
    return document.object();
}

Error cannotRead(const QString& path, const Error& cause)
{
    return {Error::Kind::File, QObject::tr("Cannot read the job %1. %2").arg(path, cause.message)};
}

Listing list()
{
    Listing listing;
    for (const QString& path : pathsEndingIn(".json")) {
        if (Result<JobRecord> job = load(path))
            listing.jobs.push_back(std::move(*job));
        else
            listing.problems << job.error().message;
    }
    std::ranges::sort(listing.jobs, std::greater(), [](const JobRecord& job) { return startOf(job.history); });
    return listing;
}

Result<JobRecord> find(const QString& id)
{
    return findPath(id, ".json").and_then(load);
}

Status save(const JobRecord& job)
{
    return write(pathOf(job.id, ".json"), QJsonDocument(job.toJson()).toJson());
}

std::string newToken()
{
    return QString::number(QRandomGenerator::system()->generate64() | 1ULL << 63U, 16).right(12).toStdString();
}

std::string identity()
{
    const QByteArray place =
        QSysInfo::machineHostName().toUtf8() + QSysInfo::bootUniqueId() + directory().path().toUtf8();
    return std::to_string(hashOf(place.toStdString()));
}

Result<std::unique_ptr<QLockFile>> lock(const QString& id)
{
    directory().mkpath(".");
    auto file = std::make_unique<QLockFile>(pathOf(id, ".lock"));
    file->setStaleLockTime(0); // only a dead process's lock is stale
    // Someone who only asks whether the job is running holds the lock for a moment.
    if (file->tryLock(0) || (file->error() == QLockFile::LockFailedError && file->tryLock(200)))
        return file;
    if (file->error() != QLockFile::LockFailedError)
        return cannotWrite(QObject::tr("its lock cannot be made"));
    return fail(Error::Kind::Denied,
                QObject::tr("Another Keycleave on this computer is running this job. Wait for it, or stop it."));
}

bool isRunning(const QString& id)
{
    QLockFile file(pathOf(id, ".lock"));
    file.setStaleLockTime(0);
    return QFile::exists(file.fileName()) && !file.tryLock(0) && file.error() == QLockFile::LockFailedError;
}

Status saveBaseline(const QString& id, const std::string& name, const Baseline& baseline)
{
    return write(baselinePath(id, name), baseline.toBytes());
}

std::optional<Baseline> loadBaseline(const JobRecord& job)
{
    Result<Baseline> baseline = read(baselinePath(job.id, job.state.baseline)).and_then(Baseline::fromBytes);
    return baseline ? std::optional(std::move(*baseline)) : std::nullopt;
}

void dropOldBaselines(const JobRecord& job)
{
    for (const QFileInfo& file : directory().entryInfoList({job.id + ".*.digests"}, QDir::Files)) {
        if (file.filePath() != baselinePath(job.id, job.state.baseline))
            QFile::remove(file.filePath());
    }
}

Status forget(const QString& id, bool evenUnderWay)
{
    KC_LET(job, find(id));
    KC_LET(held, lock(job.id));
    if (job.nextStep() && job.state.phase != Phase::Planned && !evenUnderWay)
        return fail(Error::Kind::Denied, QObject::tr("This job is under way. Finish it or roll it back first."));
    if (!QFile::remove(pathOf(job.id, ".json")))
        return cannotWrite(QObject::tr("a file cannot be removed"));
    dropOldBaselines({.id = job.id});
    held->unlock();
    return {};
}

Result<QByteArray> exportJob(const QString& id)
{
    KC_LET(job, find(id));
    job.connection = portable(job.connection);
    QJsonObject json = job.toJson();
    if (const Result<QByteArray> digests = read(baselinePath(job.id, job.state.baseline)))
        json["digests"] = QString::fromLatin1(digests->toBase64());
    return QJsonDocument(json).toJson();
}

Result<JobRecord> importJob(const QString& path)
{
    KC_LET(json, readJson(path).transform_error(about(path)));
    KC_LET(job, JobRecord::fromJson(json).transform_error(about(path)));
    Secrets ignored;
    job.connection = portable(job.connection);
    KC_TRY(job.connection.normalise(ignored).transform_error(about(path)));
    if (json.contains("digests")) {
        const QByteArray digests = QByteArray::fromBase64(json["digests"].toString().toLatin1());
        KC_LET(baseline, Baseline::fromBytes(digests).transform_error(about(path)));
        KC_TRY(saveBaseline(job.id, job.state.baseline, baseline));
    }
    if (QFile::exists(pathOf(job.id, ".json")))
        return find(job.id);
    job.history.push_back({QDateTime::currentDateTimeUtc(), "import"});
    KC_TRY(save(job));
    return std::move(job);
}

} // namespace kc::journal
