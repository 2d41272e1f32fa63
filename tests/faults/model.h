#pragma once

#include "core/keys/keyfacts.h"
#include "tests/faults/client.h"

#include <set>

namespace kc::test {

using Value = std::optional<std::string>; // empty for an element that is not there
using Effect = std::function<Value(const Value&)>;

// What one logical key must hold, going by the writes that were acknowledged.
class KeyModel {
public:
    int64_t expiryMs = NoExpiry;

    void apply(const std::string& element, const Effect& effect);
    // For a write whose outcome is not known.
    void mayApply(const std::string& element, const Effect& effect);
    bool isCertain(const std::string& element) const { return possibleValues(element).size() == 1; }

    // These throw a Violation unless the model allows what was found, and from then on it allows nothing else.
    void observe(const std::string& element, const Value& found, const QString& where);
    void observe(const Content& found, const QString& where);

private:
    std::set<Value> possibleValues(const std::string& element) const;

    std::map<std::string, std::set<Value>> m_elements;
};

using Model = std::map<std::string, KeyModel>;

} // namespace kc::test
