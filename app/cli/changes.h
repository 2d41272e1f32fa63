#pragma once

#include <functional>
#include <vector>

namespace kc::cli {

// What options ask of a value that is not known until later, such as a recommended plan or a job's limits.
template <typename T>
class Changes {
public:
    template <typename Member, typename Value>
    void set(Member T::* member, Value value)
    {
        m_changes.emplace_back([member, value](T& target) { target.*member = value; });
    }

    bool isEmpty() const { return m_changes.empty(); }

    T appliedTo(T target) const
    {
        for (const auto& change : m_changes)
            change(target);
        return target;
    }

private:
    std::vector<std::function<void(T&)>> m_changes;
};

} // namespace kc::cli
