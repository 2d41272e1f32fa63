#pragma once

#include <mutex>
#include <utility>

namespace kc {

// A value that a worker changes and another thread copies.
template <typename T>
class Guarded {
public:
    T get() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_value;
    }

    template <typename Change>
    auto update(Change&& change)
    {
        const std::scoped_lock lock(m_mutex);
        return std::forward<Change>(change)(m_value);
    }

private:
    mutable std::mutex m_mutex;
    T m_value{};
};

} // namespace kc
