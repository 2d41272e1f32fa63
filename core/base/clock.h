#pragma once

#include <chrono>

namespace kc {

using namespace std::chrono_literals;

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using TimePoint = std::chrono::time_point<Clock, Seconds>;

inline TimePoint now()
{
    return Clock::now();
}

inline Seconds since(TimePoint start)
{
    return now() - start;
}

} // namespace kc
