#pragma once

#include "core/advice/diagnosis.h"

namespace kc {

// The code and commands that advice offers for copying.

// In double quotes, as both redis-cli and Python read it. It is ASCII, whatever the bytes.
QString quotedBytes(std::string_view bytes);
QString bytesLiteral(std::string_view bytes);

// A file of resources/advice, with new values for some of its constants.
QString program(const QString& file, std::initializer_list<std::pair<QString, QString>> constants = {});

QString partialReadCommands(const Diagnosis& key, int64_t pageElements);
QString replicaSettings(bool isCluster);

} // namespace kc
