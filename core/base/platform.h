#pragma once

#include <QStringList>

namespace kc::platform {

// Every direct call to the operating system is here.

bool isInputTerminal();
bool isErrorTerminal();

// After this, Ctrl+C and SIGTERM set a flag instead of ending the process. A second one ends it.
void catchInterrupts();
bool wasInterrupted();

// Makes a write to a closed pipe or past a file-size limit fail with an error instead of ending the process.
void ignoreWriteSignals();

// A command line that runs `command` for as long as its standard input stays open, then removes `directory`.
// The system closes that input even when we crash or are killed.
QStringList tiedToInput(const QStringList& command, const QString& directory);

} // namespace kc::platform
