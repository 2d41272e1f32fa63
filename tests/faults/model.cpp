#include "tests/faults/model.h"

#include "core/base/text.h"
#include "tests/faults/basics.h"

namespace kc::test {
namespace {

QString describe(const Value& value)
{
    return value ? QString("“%1” (%2 bytes)").arg(abbreviated(*value, 40)).arg(value->size()) : "nothing";
}

} // namespace

std::set<Value> KeyModel::possibleValues(const std::string& element) const
{
    const auto known = m_elements.find(element);
    return known == m_elements.end() ? std::set{Value()} : known->second;
}

void KeyModel::apply(const std::string& element, const Effect& effect)
{
    std::set<Value> after;
    for (const Value& value : possibleValues(element))
        after.insert(effect(value));
    m_elements[element] = std::move(after);
}

void KeyModel::mayApply(const std::string& element, const Effect& effect)
{
    std::set<Value> before = possibleValues(element);
    apply(element, effect);
    m_elements[element].merge(before);
}

void KeyModel::observe(const std::string& element, const Value& found, const QString& where)
{
    const std::set<Value> possible = possibleValues(element);
    if (!possible.contains(found))
        throw Violation(QString("%1: “%2” is %3, but %4 was acknowledged")
                            .arg(where, printable(element), describe(found), describe(*possible.begin())));
    if (possible.size() > 1)
        m_elements[element] = {found};
}

void KeyModel::observe(const Content& found, const QString& where)
{
    for (const auto& [element, value] : found)
        observe(element, value, where);
    for (const auto& [element, values] : m_elements) {
        if (!found.contains(element))
            observe(element, std::nullopt, where);
    }
}

} // namespace kc::test
