#pragma once

#include "app/cli/console.h"
#include "app/cli/source.h"

namespace kc::cli {

struct AddArguments {
    Profile profile;
    bool askPassword = false;
    bool askSentinelPassword = false;
};

Exit listConnections();
Exit addConnection(const AddArguments& arguments);
Exit removeConnection(const std::string& name);
Exit testConnection(const SourceArguments& arguments);

} // namespace kc::cli
