#pragma once

#include "app/cli/source.h"
#include "core/journal/jobrecord.h"

namespace kc::cli {

Status checkWritable(const Profile& profile);

// The connection that the arguments name, or else the job's: as it is saved now, if it is a saved one.
Result<Profile> connectionFor(const Profile& ofJob, const SourceArguments& arguments);

// Asks whether to do what is described, and fails unless somebody agrees.
Status confirmStep(const Endpoint& endpoint, const QString& description);

// What a new job keeps of a login. Tells the user if later steps will need a password again.
Profile connectionToKeep(const Login& login);

} // namespace kc::cli
