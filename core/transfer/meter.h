#pragma once

#include "core/base/guarded.h"
#include "core/transfer/progress.h"

namespace kc {

// The worker's end of a SplitProgress.
class Meter {
public:
    explicit Meter(Guarded<SplitProgress>& progress)
        : m_progress(progress)
    {
    }

    void setActivity(const QString& activity)
    {
        m_countsKeys = false;
        beginPass(0, false);
        set(&SplitProgress::activity, activity);
    }

    // A family's progress is in keys, whatever is read of each.
    void countKeys(int64_t total)
    {
        beginPass(total, false);
        m_countsKeys = true;
    }
    void addKeys(int64_t count) { add(count); }

    void beginReading(int64_t total, bool inBytes)
    {
        if (!m_countsKeys)
            beginPass(total, inBytes);
    }
    void addRead(int64_t amount) { add(m_countsKeys ? 0 : amount); }

    template <typename Field>
    void set(Field SplitProgress::* field, const std::type_identity_t<Field>& value)
    {
        m_progress.update([&](SplitProgress& progress) { progress.*field = value; });
    }

private:
    void beginPass(int64_t total, bool inBytes)
    {
        m_progress.update([&](SplitProgress& progress) {
            progress.done = 0;
            progress.total = total;
            progress.inBytes = inBytes;
            progress.passStart = now();
        });
    }

    void add(int64_t amount)
    {
        m_progress.update([&](SplitProgress& progress) { progress.done += amount; });
    }

    Guarded<SplitProgress>& m_progress;
    bool m_countsKeys = false;
};

} // namespace kc
