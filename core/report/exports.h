#pragma once

#include "core/keys/keyquery.h"
#include "core/report/recordwriter.h"
#include "core/scan/scanprogress.h"

namespace kc {

// Each writes and commits the file. If it fails or is stopped, the file's path is left as it was.

// Keys that the ledger has folded away follow the view's rows, filtered but not sorted.
Status exportLedger(ExportFile& file, ExportFormat format, const KeyView& view, const ScanProgress& scan,
                    const JobControl& control);

Status exportNotes(ExportFile& file, ExportFormat format, const NoteBook& book);

} // namespace kc
