#pragma once

#include "core/facade/facade.h"

#include <QDir>
#include <QProcessEnvironment>

namespace kc::test {

// Whether the compiler and the client library are installed.
bool hasToolchain(Language language);

// Generates the code for every sample, and compiles it with the language's driver under the strictest checks.
// Gives the command that starts the driver, or throws with the compiler's words.
QStringList buildDriver(Language language, const QDir& directory);

// What the driver calls this plan.
QByteArray planName(const SplitPlan& plan, Language language);

QProcessEnvironment driverEnvironment(const QDir& directory);

} // namespace kc::test
