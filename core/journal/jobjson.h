#pragma once

#include "core/journal/jobrecord.h"

namespace kc {

// What the record of a split and that of a remedy both hold.
struct JobBasics {
    QString id;
    JobLimits limits;
    Profile connection;
    QStringList serverIds;
    std::vector<JobEvent> history;
};

QJsonObject basicsToJson(const JobBasics& job, const char* format, int version);
Result<JobBasics> basicsFromJson(const QJsonObject& json, const char* format, int latestVersion);

} // namespace kc
