#pragma once

#include "core/plan/layout.h"
#include "tests/faults/basics.h"
#include "tests/faults/model.h"

namespace kc::test {

// One write of the application: what it means, and the commands that make it on each side.
struct Change {
    std::string element;
    Effect effect;
    std::vector<Words> onSource;
    // Asked only when the parts are in use, since it may read their manifest.
    std::function<std::vector<Words>(Client&)> onParts;
};

// How an application writes and reads one type of key under one plan. Of the engine, it uses only Layout.
class Shape {
public:
    explicit Shape(const SplitPlan& plan)
        : m_layout(plan)
    {
    }
    virtual ~Shape() = default;

    const Layout& layout() const { return m_layout; }

    virtual std::vector<Change> firstContent(const std::string& source, Dice& dice) const = 0;
    virtual Change anyChange(const std::string& source, Dice& dice) const = 0;
    virtual Change hotChange(const std::string& source, Dice& dice) const { return anyChange(source, dice); }
    // Adds this text to the source, as a new element or at one end.
    virtual Change addition(const std::string& source, const std::string& text) const = 0;

    // Every key that may hold some of it, the manifest included.
    virtual std::vector<std::string> partKeys(Client& client, const std::string& source) const = 0;
    // Throws a Violation for an element in the wrong part or in two.
    virtual Content contentOfParts(Client& client, const std::string& source) const = 0;
    // Reads one element from the source, or else from its part.
    virtual Value read(Client& client, const std::string& source, const std::string& element, bool fromParts) const;

private:
    Layout m_layout;
};

// Hashes, sets and sorted sets. Scores are times, in milliseconds, on the ScoreDays days from FirstScore.
constexpr int64_t DayMs = 86'400'000;
constexpr int64_t FirstScore = 20'000 * DayMs;
constexpr int64_t ScoreDays = 8;
std::unique_ptr<Shape> collectionShape(const SplitPlan& plan);
// Lists as pages, and strings as chunks.
std::unique_ptr<Shape> sequenceShape(const SplitPlan& plan);

inline Value Shape::read(Client& client, const std::string& source, const std::string& element, bool fromParts) const
{
    const Content content = fromParts ? contentOfParts(client, source) : client.contentOf(source);
    const auto found = content.find(element);
    return found == content.end() ? Value() : found->second;
}

} // namespace kc::test
