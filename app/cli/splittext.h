#pragma once

#include "app/cli/console.h"
#include "core/split/preview.h"
#include "core/split/steprun.h"

namespace kc::cli {

// How previews, jobs and the reports of steps read at a terminal and in JSON.

StatusLine statusLineOf(const SplitProgress& progress);
QString previewText(const SplitPreview& preview);

QString commandFor(std::string_view name, const JobRecord& job); // "keycleave-cli split copy 1a2b3c4d"
QString nextStepText(const JobRecord& job);
QString jobText(const JobRecord& job); // with its history

// The evidence, differences, counts and activity; not the error.
QStringList findingsOf(const StepReport& report);
QByteArray reportJson(const StepReport& report, Step step);

} // namespace kc::cli
