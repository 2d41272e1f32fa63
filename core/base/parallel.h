#pragma once

#include <algorithm>
#include <thread>
#include <vector>

namespace kc {

// How many threads are worth starting for a pass over this many keys.
inline size_t threadsFor(size_t items)
{
    constexpr size_t itemsPerThread = 200'000;
    return std::clamp<size_t>(items / itemsPerThread, 1, std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
}

// Cuts [0, size) into `parts` ranges and calls work(part, first, last) for all of them at once.
template <typename Work>
void inParallel(size_t size, size_t parts, const Work& work)
{
    const auto run = [&](size_t part) { work(part, size * part / parts, size * (part + 1) / parts); };
    std::vector<std::jthread> threads;
    for (size_t part = 1; part < parts; ++part)
        threads.emplace_back(run, part);
    run(0);
}

// Calls work(index) for each index below `count`, each on a thread of its own: for work that mostly waits.
template <typename Work>
void forEachAtOnce(size_t count, const Work& work)
{
    if (count > 0)
        inParallel(count, count, [&](size_t index, size_t, size_t) { work(index); });
}

} // namespace kc
