#pragma once

#include "core/base/job.h"
#include "core/redis/askpass.h"
#include "core/report/recordwriter.h"

namespace kc::cli {

enum class Exit { Done = 0, Failed = 1, Usage = 2, Partial = 3 };

// Messages go to standard error.
void say(const QString& message);
Exit complain(const Error& error);
Exit finishWith(const Status& status);

// Gives nothing if nobody is at the terminal to answer, or they decline.
bool isSomeoneThere();
std::optional<QString> ask(const Prompt& prompt, const JobControl* control = nullptr);
std::optional<qsizetype> choose(const QString& question, const QStringList& words);
bool confirm(const QString& question);

// Waits for the job to end or pause, showing `status` on a terminal and each new `reason` everywhere. Ctrl+C stops it.
struct StatusLine {
    QString status;
    QString reason;
};
void follow(Job& job, const std::function<StatusLine()>& describe);

Result<ExportFile> openOutput(const std::string& path);
Status writeWhole(ExportFile& file, const QByteArray& contents);

// The files of --csv and --json. They are opened before any work, so that a bad path wastes none.
struct ExportPaths {
    std::optional<std::string> csv;
    std::optional<std::string> json;
};
struct ExportTarget {
    ExportFile file;
    ExportFormat format;
};
Result<std::vector<ExportTarget>> openTargets(const ExportPaths& paths);

// Aligned columns for people. The last column is left as it is, and the others are aligned to the right.
QString table(const std::vector<QStringList>& rows);
Status print(const QString& text);

} // namespace kc::cli
