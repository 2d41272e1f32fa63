#pragma once

#include "core/journal/jobrecord.h"
#include "tests/facade/subject.h"

namespace kc::test {

// A real job for each subject. Their steps run side by side, since most of a step is waiting.
class Jobs {
public:
    explicit Jobs(const std::vector<Subject>& subjects);

    // Calls `meanwhile` again and again until all have finished, and throws if any failed.
    void run(Step step, const std::function<void()>& meanwhile) const;
    // The last pass of quiet mode. Dual writes must keep the parts right without one.
    void copyAgainWhereQuiet() const;

private:
    struct Entry {
        QString id;
        Subject subject;
    };

    static void run(const std::vector<Entry>& entries, Step step, const std::function<void()>& meanwhile);

    std::vector<Entry> m_entries;
};

} // namespace kc::test
