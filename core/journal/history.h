#pragma once

#include "core/journal/jobrecord.h"

namespace kc {

// A step's start stays in a job's history only if it never ended.
void beginEvent(std::vector<JobEvent>& history, std::string_view step);
void endEvent(std::vector<JobEvent>& history, const Status& status, const QStringList& evidence);

inline QDateTime startOf(const std::vector<JobEvent>& history)
{
    return history.empty() ? QDateTime() : history[0].time;
}

} // namespace kc
