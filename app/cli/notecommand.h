#pragma once

#include "app/cli/options.h"
#include "core/keys/notebook.h"

namespace kc::cli {

void describeNote(CLI::App& app, Actions& actions);

Result<std::shared_ptr<const NoteBook>> loadNotes(const SourceArguments& source);

} // namespace kc::cli
