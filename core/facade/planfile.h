#pragma once

#include "core/facade/facade.h"

namespace kc {

// The source file that gives the runtime its settings. A name from the plan appears in it only as an escaped literal
// or, reduced to letters and digits, in the name of the file; never in a comment.
GeneratedFile planFile(const SplitPlan& plan, Language language, FacadeForm form);

QString bytesLiteral(std::string_view bytes, Language language);
GeneratedFile runtimeNamed(const QString& name);

} // namespace kc
