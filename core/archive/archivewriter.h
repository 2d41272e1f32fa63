#pragma once

#include "core/archive/rows.h"

#include <QFile>

namespace kc::archive {

// Writes an archive as docs/archive-format.md describes it. Until finish(), readers take the file as cut short.
class Writer {
public:
    // Makes the file, or goes on from `mark` in one that this job began. Any other file is left alone.
    Status open(const QString& path, const QString& jobId, const Mark& mark);

    Status add(const Slice& slice);
    Status add(const KeyEnd& end);
    Status finish();

    const Mark& mark() const { return m_mark; }
    Status rewind(const Mark& mark);
    Status sync(); // to the disk

private:
    void beginLine(std::string_view key, KeyType type);
    Status endLine();
    std::unexpected<Error> failure() const;

    QFile m_file;
    Mark m_mark;
    std::string m_line;
};

// Whether this job made the file.
bool isMadeBy(const QString& path, const QString& jobId);
// Fails if the file is there already, or its folder cannot be written.
Status checkCanMake(const QString& path);

} // namespace kc::archive
