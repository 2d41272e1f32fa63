#pragma once

#include "core/base/clock.h"

#include <QString>

#include <random>
#include <stdexcept>

namespace kc::test {

// The server holds something other than what was acknowledged, or Keycleave did what it must not.
struct Violation : std::runtime_error {
    explicit Violation(const QString& what)
        : std::runtime_error(what.toStdString())
    {
    }
};

class Dice {
public:
    explicit Dice(uint64_t seed)
        : m_random(seed)
    {
    }

    uint64_t seed() { return m_random(); }
    int64_t below(int64_t end) { return static_cast<int64_t>(m_random() % static_cast<uint64_t>(end)); }
    bool chance(int percent) { return below(100) < percent; }
    Seconds within(Seconds least, Seconds most)
    {
        return least + (most - least) * (static_cast<double>(below(1000)) / 1000);
    }

    template <typename List>
    auto pick(const List& list)
    {
        return *std::next(std::begin(list), below(std::ssize(list)));
    }

private:
    std::mt19937_64 m_random;
};

// The servers run on this machine, so this is their clock too.
inline int64_t unixMs()
{
    return std::chrono::system_clock::now().time_since_epoch() / 1ms;
}

} // namespace kc::test
