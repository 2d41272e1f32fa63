#pragma once

#include "tests/facade/driver.h"

namespace kc::test {

// Each of these throws at the first wrong answer, and says where.

// One line, as in cases.txt.
void runCase(Driver& driver, const Subject& subject, const QString& line);

// The blocks of cases.txt with this name that apply to the subject.
void runBlock(Driver& driver, const Subject& subject, const QString& block);

} // namespace kc::test
