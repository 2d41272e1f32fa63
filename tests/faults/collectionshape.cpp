#include "core/base/text.h"
#include "tests/faults/shape.h"

namespace kc::test {
namespace {

const std::string HotElement = "a-hot";

// The first letter picks a group, and some names are not text.
std::string elementName(int64_t number)
{
    return "abc"[number % 3] + std::to_string(number) + (number % 17 == 0 ? std::string("\0\xff\r\n", 4) : "");
}

class CollectionShape : public Shape {
public:
    explicit CollectionShape(const SplitPlan& plan)
        : Shape(plan)
        , m_type(plan.type)
        , m_isRoutedByScore(plan.strategy == Strategy::ScoreRanges || plan.strategy == Strategy::Periods)
        , m_livelyElements(plan.isFamily ? 12 : 150)
        , m_labels(layout().fixedLabels())
    {
        for (int64_t day = 0; day < ScoreDays && !layout().isFixed(); ++day)
            m_labels.push_back(layout().labelFor("", static_cast<double>(FirstScore + day * DayMs)));
    }

    // Half of the lively elements, and others that no writer touches, which would hide their loss. Some days stay
    // empty.
    std::vector<Change> firstContent(const std::string& source, Dice& dice) const override
    {
        std::vector<Change> changes;
        const int64_t count = m_livelyElements * dice.pick(std::array{2, 4, 20});
        for (int64_t number = m_livelyElements / 2; number < count; ++number)
            changes.push_back(put(source, elementName(number), FirstScore + dice.below((ScoreDays - 2) * DayMs)));
        return changes;
    }

    Change anyChange(const std::string& source, Dice& dice) const override
    {
        const std::string element = elementName(dice.below(m_livelyElements));
        if (dice.chance(30))
            return remove(source, element);
        if (dice.chance(40) && m_type != KeyType::Set && !m_isRoutedByScore)
            return increment(source, element, 0);
        return put(source, element, FirstScore + dice.below(ScoreDays * DayMs));
    }

    Change hotChange(const std::string& source, Dice& dice) const override
    {
        if (m_type == KeyType::Set)
            return dice.chance(50) ? remove(source, HotElement) : put(source, HotElement, 0);
        return increment(source, HotElement, m_isRoutedByScore ? FirstScore : 0);
    }

    Change addition(const std::string& source, const std::string& text) const override
    {
        return put(source, text, FirstScore);
    }

    std::vector<std::string> partKeys(Client&, const std::string& source) const override
    {
        std::vector<std::string> keys;
        for (const std::string& label : m_labels)
            keys.push_back(layout().partKey(source, label));
        if (!layout().isFixed())
            keys.push_back(layout().manifestKey(source));
        return keys;
    }

    Content contentOfParts(Client& client, const std::string& source) const override
    {
        const Content manifest = layout().isFixed() ? Content() : client.contentOf(layout().manifestKey(source));
        Content all;
        for (const std::string& label : m_labels) {
            if (!layout().isFixed() && !manifest.contains(label))
                continue;
            for (const auto& [element, value] : client.contentOf(layout().partKey(source, label))) {
                if (layout().labelFor(element, parseNumber<double>(value).value_or(0)) != label
                    || !all.emplace(element, value).second)
                    throw Violation(
                        QString("“%1” does not belong in part %2").arg(printable(element), printable(label)));
            }
        }
        return all;
    }

    Value read(Client& client, const std::string& source, const std::string& element, bool fromParts) const override
    {
        if (fromParts && m_isRoutedByScore)
            return Shape::read(client, source, element, fromParts);
        const std::string key = fromParts ? layout().partKey(source, layout().labelFor(element)) : source;
        const Replies replies = client.call({byType("hget", "sismember", "zscore"), key, element});
        const Reply found = replies.front();
        if (found.isNil() || found.integer() == 0)
            return {};
        return m_type == KeyType::SortedSet ? wholeScore(found.text()) : std::string(found.text());
    }

private:
    const char* byType(const char* hash, const char* set, const char* sortedSet) const
    {
        return m_type == KeyType::Hash ? hash : (m_type == KeyType::Set ? set : sortedSet);
    }

    // Makes the same commands on the source and on the part for this score. A member may be in any other part before.
    Change mirrored(const std::string& source, const std::string& element, int64_t score, const Effect& effect,
                    const std::vector<Words>& commands) const
    {
        const auto onParts = [=, this](Client&) {
            const std::string label = layout().labelFor(element, static_cast<double>(score));
            std::vector<Words> all;
            if (!layout().isFixed())
                all.push_back({"hset", layout().manifestKey(source), label, "1"});
            for (const Words& command : commands)
                all.emplace_back(command)[1] = layout().partKey(source, label);
            for (const std::string& other : m_labels) {
                if (m_isRoutedByScore && other != label)
                    all.push_back({"zrem", layout().partKey(source, other), element});
            }
            return all;
        };
        return {element, effect, commands, onParts};
    }

    Change put(const std::string& source, const std::string& element, int64_t number) const
    {
        const std::string value = m_type == KeyType::Set ? "" : std::to_string(number);
        Words command{byType("hset", "sadd", "zadd"), source, element};
        if (m_type != KeyType::Set)
            command.insert(m_type == KeyType::Hash ? command.end() : command.end() - 1, value);
        return mirrored(source, element, number, [value](const Value&) { return Value(value); }, {command});
    }

    Change remove(const std::string& source, const std::string& element) const
    {
        return mirrored(source, element, FirstScore, [](const Value&) { return Value(); },
                        {{byType("hdel", "srem", "zrem"), source, element}});
    }

    Change increment(const std::string& source, const std::string& element, int64_t start) const
    {
        std::vector<Words> commands;
        if (start != 0)
            commands.push_back({"zadd", source, "nx", std::to_string(start), element});
        commands.push_back(m_type == KeyType::Hash ? Words{"hincrby", source, element, "1"}
                                                   : Words{"zincrby", source, "1", element});
        const auto effect = [start](const Value& value) {
            return std::to_string((value ? std::stoll(*value) : start) + 1);
        };
        return mirrored(source, element, start, effect, commands);
    }

    KeyType m_type;
    bool m_isRoutedByScore;
    int64_t m_livelyElements;
    std::vector<std::string> m_labels;
};

} // namespace

std::unique_ptr<Shape> collectionShape(const SplitPlan& plan)
{
    return std::make_unique<CollectionShape>(plan);
}

} // namespace kc::test
