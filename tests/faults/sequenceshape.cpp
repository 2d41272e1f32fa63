#include "tests/faults/shape.h"

namespace kc::test {
namespace {

// The numbers of the first and the last part.
struct Ends {
    int64_t head = 0;
    int64_t tail = 0;
};

class SequenceShape : public Shape {
public:
    using Shape::Shape;

    std::vector<std::string> partKeys(Client& client, const std::string& source) const override
    {
        std::vector<std::string> keys{layout().manifestKey(source)};
        for (Ends ends = endsOf(client, source); ends.head <= ends.tail; ++ends.head)
            keys.push_back(partKey(source, ends.head));
        return keys;
    }

    Content contentOfParts(Client& client, const std::string& source) const override
    {
        std::string whole;
        for (Ends ends = endsOf(client, source); ends.head <= ends.tail; ++ends.head)
            whole += client.contentOf(partKey(source, ends.head))[Whole];
        const std::string bytes = client.contentOf(layout().manifestKey(source))["bytes"];
        if (layout().plan().type == KeyType::String && parseNumber<size_t>(bytes).value_or(0) != whole.size())
            throw Violation(
                QString("the chunks hold %1 bytes, and the manifest says “%2”").arg(whole.size()).arg(fromUtf8(bytes)));
        return whole.empty() ? Content() : Content{{Whole, whole}};
    }

protected:
    std::string partKey(const std::string& source, int64_t number) const
    {
        return layout().partKey(source, std::to_string(number));
    }

    Ends endsOf(Client& client, const std::string& source) const
    {
        const Replies ends = client.call({"hmget", layout().manifestKey(source), "head", "tail"});
        return {parseNumber(ends.front()[0].text()).value_or(0), parseNumber(ends.front()[1].text()).value_or(0)};
    }

    Words setEnds(const std::string& source, Ends ends) const
    {
        return {"hset", layout().manifestKey(source), "head", std::to_string(ends.head),
                "tail", std::to_string(ends.tail)};
    }
};

// A queue.
class PagesShape : public SequenceShape {
public:
    using SequenceShape::SequenceShape;

    std::vector<Change> firstContent(const std::string& source, Dice& dice) const override
    {
        std::vector<Change> changes;
        for (int64_t left = dice.pick(std::array{300, 1500}); left > 0; --left)
            changes.push_back(push(source, std::to_string(dice.below(1000))));
        return changes;
    }

    Change anyChange(const std::string& source, Dice& dice) const override
    {
        return dice.chance(48) ? pop(source) : push(source, std::to_string(dice.below(1000)));
    }

    Change addition(const std::string& source, const std::string& text) const override { return push(source, text); }

private:
    Change push(const std::string& source, const std::string& item) const
    {
        const bool isLeft = layout().plan().pushesLeft;
        const char* name = isLeft ? "lpush" : "rpush";
        const auto effect = [=](const Value& items) {
            return isLeft ? item + '\n' + items.value_or("") : items.value_or("") + item + '\n';
        };
        const auto onParts = [=, this](Client& client) {
            Ends ends = endsOf(client, source);
            int64_t& page = isLeft ? ends.head : ends.tail;
            if (client.call({"llen", partKey(source, page)}).front().integer() >= layout().plan().pageSize)
                page += isLeft ? -1 : 1;
            return std::vector{setEnds(source, ends), {name, partKey(source, page), item}};
        };
        return {Whole, effect, {{name, source, item}}, onParts};
    }

    Change pop(const std::string& source) const
    {
        const bool isLeft = !layout().plan().pushesLeft;
        const char* name = isLeft ? "lpop" : "rpop";
        const auto effect = [isLeft](const Value& items) -> Value {
            if (!items || items->find('\n') == items->size() - 1)
                return {};
            return isLeft ? items->substr(items->find('\n') + 1)
                          : items->substr(0, items->rfind('\n', items->size() - 2) + 1);
        };
        const auto onParts = [=, this](Client& client) {
            Ends ends = endsOf(client, source);
            int64_t& page = isLeft ? ends.head : ends.tail;
            while (ends.head < ends.tail && client.call({"llen", partKey(source, page)}).front().integer() == 0)
                page += isLeft ? 1 : -1;
            return std::vector{setEnds(source, ends), {name, partKey(source, page)}};
        };
        return {Whole, effect, {{name, source}}, onParts};
    }
};

// A value that is replaced whole.
class ChunksShape : public SequenceShape {
public:
    using SequenceShape::SequenceShape;

    std::vector<Change> firstContent(const std::string& source, Dice& dice) const override
    {
        return {anyChange(source, dice)};
    }

    Change anyChange(const std::string& source, Dice& dice) const override
    {
        const int64_t chunkBytes = layout().plan().chunkBytes;
        std::string value;
        for (const int64_t size = 2 * chunkBytes + dice.below(6 * chunkBytes); std::ssize(value) < size;)
            value += std::to_string(dice.seed()) + '\0';
        const auto onParts = [=, this](Client& client) {
            const int64_t tail = (std::ssize(value) - 1) / chunkBytes;
            std::vector<Words> commands{setEnds(source, {0, tail}),
                                        {"hset", layout().manifestKey(source), "bytes", std::to_string(value.size())}};
            for (int64_t chunk = 0; chunk <= tail; ++chunk)
                commands.push_back(
                    {"set", partKey(source, chunk),
                     value.substr(static_cast<size_t>(chunk * chunkBytes), static_cast<size_t>(chunkBytes))});
            for (int64_t chunk = endsOf(client, source).tail; chunk > tail; --chunk)
                commands.push_back({"unlink", partKey(source, chunk)});
            return commands;
        };
        return {Whole, [value](const Value&) { return Value(value); }, {{"set", source, value}}, onParts};
    }

    Change addition(const std::string& source, const std::string& text) const override
    {
        return {
            Whole, [text](const Value& value) { return value.value_or("") + text; }, {{"append", source, text}}, {}};
    }
};

} // namespace

std::unique_ptr<Shape> sequenceShape(const SplitPlan& plan)
{
    if (plan.type == KeyType::List)
        return std::make_unique<PagesShape>(plan);
    return std::make_unique<ChunksShape>(plan);
}

} // namespace kc::test
