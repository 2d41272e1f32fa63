#pragma once

#include "app/cli/console.h"
#include "core/facade/facade.h"

namespace kc::cli {

// The commands of `split` that need no server.

Exit listJobs();
Status exportJob(const std::string& id, const std::string& path);
Status importJob(const std::string& path);
Status forgetJob(const std::string& id, bool evenUnderWay);

struct CodeArguments {
    std::string job;
    Language language = Language::Java;
    FacadeForm form = FacadeForm::FollowsMarker;
    std::string folder = ".";
    bool mayReplace = false;
};

Status writeCode(const CodeArguments& arguments);
Status writeFiles(const std::vector<GeneratedFile>& files, const CodeArguments& arguments);

} // namespace kc::cli
