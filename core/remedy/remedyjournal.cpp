#include "core/remedy/remedyjournal.h"

#include "core/base/bytes.h"
#include "core/base/platform.h"
#include "core/journal/files.h"

#include <QFile>
#include <QJsonDocument>
#include <QtEndian>

namespace kc::journal {
namespace {

constexpr auto RecordSuffix = ".remedy";
constexpr auto KeysSuffix = ".keys";
constexpr auto NotesSuffix = ".notes";

// Both files are in the version of their record. A note is three big-endian words and their checksum.
constexpr qsizetype NoteBytes = 32;

Result<RemedyRecord> load(const QString& path)
{
    return readJson(path).and_then(RemedyRecord::fromJson).transform_error(std::bind_front(cannotRead, path));
}

std::string_view viewOf(const QByteArray& bytes)
{
    return {bytes.constData(), static_cast<size_t>(bytes.size())};
}

} // namespace

RemedyListing listRemedies()
{
    RemedyListing listing;
    for (const QString& path : pathsEndingIn(RecordSuffix)) {
        if (Result<RemedyRecord> job = load(path))
            listing.jobs.push_back(std::move(*job));
        else
            listing.problems << job.error().message;
    }
    std::ranges::sort(listing.jobs, std::greater(), [](const RemedyRecord& job) { return startOf(job.history); });
    return listing;
}

Result<RemedyRecord> findRemedy(const QString& id)
{
    return findPath(id, RecordSuffix).and_then(load);
}

Status save(const RemedyRecord& job)
{
    return write(pathOf(job.id, RecordSuffix), QJsonDocument(job.toJson()).toJson());
}

Status forgetRemedy(const QString& id, bool evenUnderWay)
{
    KC_LET(job, findRemedy(id));
    KC_LET(held, lock(job.id));
    if (job.isUnderWay() && !evenUnderWay)
        return fail(Error::Kind::Denied,
                    QObject::tr("The server still holds something of this remedy. Undo it or purge it first."));
    if (!QFile::remove(pathOf(job.id, RecordSuffix)))
        return cannotWrite(QObject::tr("a file cannot be removed"));
    for (const char* suffix : {KeysSuffix, NotesSuffix})
        QFile::remove(pathOf(job.id, suffix));
    held->unlock();
    return {};
}

// A name a line, in its text form, and then a checksum.
Status saveKeys(const QString& id, std::span<const std::string> keys)
{
    std::string text;
    for (const std::string& key : keys) {
        appendPrintable(text, key);
        text += '\n';
    }
    text += std::to_string(hashOf(text));
    return write(pathOf(id, KeysSuffix), QByteArray::fromRawData(text.data(), std::ssize(text)));
}

Result<std::vector<std::string>> loadKeys(const RemedyRecord& job)
{
    const QString path = pathOf(job.id, KeysSuffix);
    KC_LET(bytes, read(path).transform_error(std::bind_front(cannotRead, path)));
    std::string_view lines = viewOf(bytes).substr(0, viewOf(bytes).rfind('\n') + 1);
    const bool isIntact = viewOf(bytes).substr(lines.size()) == std::to_string(hashOf(lines));
    std::vector<std::string> keys;
    while (!lines.empty()) {
        const std::string_view line = takeUntil(lines, '\n');
        keys.push_back(line.contains('\\') ? bytesFromText(fromUtf8(line)) : std::string(line));
    }
    if (!isIntact || std::ssize(keys) != job.keyCount)
        return fail(cannotRead(path, {.message = QObject::tr("Its list of keys is damaged.")}));
    return keys;
}

Status appendNotes(const QString& id, std::span<const KeyNote> notes)
{
    if (notes.empty())
        return {};
    QByteArray bytes;
    const auto append = [&bytes](uint64_t word) {
        bytes.append(8, '\0');
        qToBigEndian<quint64>(word, bytes.end() - 8);
    };
    for (const KeyNote& note : notes) {
        append(note.key);
        append(static_cast<uint64_t>(note.expiryBefore));
        append(static_cast<uint64_t>(note.expiryAfter));
        append(hashOf(viewOf(bytes).substr(static_cast<size_t>(bytes.size() - 24)), 1));
    }
    QFile file(pathOf(id, NotesSuffix));
    // A kill can have left part of a note.
    if (!file.open(QIODevice::ReadWrite, QFile::ReadOwner | QFile::WriteOwner)
        || !file.seek(file.size() / NoteBytes * NoteBytes) || file.write(bytes) != bytes.size()
        || !platform::syncToDisk(file))
        return cannotWrite(file.errorString());
    return {};
}

Result<std::vector<KeyNote>> loadNotes(const RemedyRecord& job)
{
    std::vector<KeyNote> notes(static_cast<size_t>(job.keyCount));
    const QString path = pathOf(job.id, NotesSuffix);
    if (!QFile::exists(path))
        return notes;
    KC_LET(bytes, read(path).transform_error(std::bind_front(cannotRead, path)));
    for (std::string_view rest = viewOf(bytes); std::ssize(rest) >= NoteBytes; rest.remove_prefix(NoteBytes)) {
        const auto word = [&](size_t index) { return qFromBigEndian<quint64>(rest.data() + 8 * index); };
        // One that never reached the disk whole was never acted on.
        if (word(3) == hashOf(rest.substr(0, 24), 1) && word(0) < notes.size())
            notes[word(0)] = {word(0), static_cast<int64_t>(word(1)), static_cast<int64_t>(word(2))};
    }
    return notes;
}

} // namespace kc::journal
