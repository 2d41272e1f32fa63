#pragma once

#include "core/advice/diagnosis.h"

namespace kc {

// How a diagnosis reads on a screen or a terminal.

QString coverageLabel(const KeyProfile& profile); // how much of the key was seen
QString bandLabel(size_t band);                   // "up to 256 B"
std::vector<size_t> bandsInUse(const KeyProfile& profile);
QString fieldTtlLabel(const FieldRate& field);
QString fieldWritesLabel(const FieldRate& field);
QString nothingToAdviseLabel(const Diagnosis& diagnosis);

} // namespace kc
