#pragma once

#include "core/journal/journal.h"
#include "core/remedy/remedyrecord.h"

namespace kc::journal {

// Remedies lie beside the splits, and share their ids and locks.

struct RemedyListing {
    std::vector<RemedyRecord> jobs; // newest first
    QStringList problems;
};

RemedyListing listRemedies();
Result<RemedyRecord> findRemedy(const QString& id);
Status save(const RemedyRecord& job);
// A remedy that is under way is refused, unless its server is said to be gone for good. Its archive stays.
Status forgetRemedy(const QString& id, bool evenUnderWay = false);

Status saveKeys(const QString& id, std::span<const std::string> keys);
Result<std::vector<std::string>> loadKeys(const RemedyRecord& job);

// What an undo must know of a key. It is on the disk before the key is written.
struct KeyNote {
    size_t key = 0; // its place among the job's
    int64_t expiryBefore = NoSuchKey;
    int64_t expiryAfter = NoSuchKey;

    bool isBlank() const { return expiryBefore == NoSuchKey && expiryAfter == NoSuchKey; }
};

Status appendNotes(const QString& id, std::span<const KeyNote> notes);
// The latest for each key, or a blank one.
Result<std::vector<KeyNote>> loadNotes(const RemedyRecord& job);

} // namespace kc::journal
