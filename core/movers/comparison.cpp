#include "core/movers/comparison.h"

namespace kc {

void Comparison::add(Difference difference)
{
    ++differences;
    if (examples.size() < MostExamples)
        examples.push_back(std::move(difference));
}

void Comparison::merge(const Comparison& other)
{
    elements += other.elements;
    parts += other.parts;
    differences += other.differences - std::ssize(other.examples);
    for (const Difference& example : other.examples)
        add(example);
}

} // namespace kc
