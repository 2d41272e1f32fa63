#pragma once

#include <QString>

#include <vector>

namespace kc {

enum class Side { Source, Parts };

// All in text form, and cut short.
struct Difference {
    QString part;
    QString element;
    QString inSource;
    QString inPart;
};

struct Comparison {
    static constexpr size_t MostExamples = 20;

    int64_t elements = 0; // or a string's bytes
    int64_t parts = 0;
    int64_t differences = 0;
    std::vector<Difference> examples;

    bool isClean() const { return differences == 0; }
    void add(Difference difference);
    void merge(const Comparison& other);
};

} // namespace kc
