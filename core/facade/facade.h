#pragma once

#include "core/plan/plan.h"

namespace kc {

enum class Language { Java, Go, Python, TypeScript };

enum class FacadeForm {
    FollowsMarker,
    Final, // uses the parts and never asks for the marker
};

struct GeneratedFile {
    QString name;
    QByteArray text;
};

QString languageName(Language language); // "TypeScript"

// The code through which an application uses a plan's key: first the file for this plan, then the runtime, which is the
// same for every plan.
std::vector<GeneratedFile> generateFacade(const SplitPlan& plan, Language language, FacadeForm form);

} // namespace kc
