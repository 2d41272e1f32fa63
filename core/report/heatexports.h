#pragma once

#include "core/report/recordwriter.h"
#include "core/triage/triagereport.h"

namespace kc {

// Each writes and commits the file. The first two have the same columns, and leave empty what was not measured.

Status exportHeat(ExportFile& file, ExportFormat format, const HotRanking& ranking, const EvidenceByKey& evidence,
                  const Thresholds& thresholds);
Status exportHeat(ExportFile& file, ExportFormat format, const HeatSurvey& survey);

Status exportTriage(ExportFile& file, ExportFormat format, const TriageReport& report);

} // namespace kc
