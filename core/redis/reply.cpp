#include "core/redis/reply.h"

namespace kc {
namespace {

Reply advanced(ReplyIterator iterator, size_t steps)
{
    for (; steps > 0; --steps)
        ++iterator;
    return *iterator;
}

} // namespace

Reply::Kind Reply::kind() const
{
    return m_owner ? m_owner->m_nodes[m_index].kind : Kind::Nil;
}

std::optional<int64_t> Reply::integer() const
{
    if (kind() != Kind::Integer)
        return std::nullopt;
    return m_owner->m_nodes[m_index].number;
}

std::string_view Reply::text() const
{
    if (kind() != Kind::Text && kind() != Kind::Error)
        return {};
    const Replies::Node& node = m_owner->m_nodes[m_index];
    return {m_owner->m_text.data() + node.number, node.size};
}

std::string_view Reply::errorCode() const
{
    return isError() ? text().substr(0, text().find(' ')) : std::string_view();
}

size_t Reply::size() const
{
    return isArray() ? m_owner->m_nodes[m_index].size : 0;
}

Reply Reply::operator[](size_t position) const
{
    return advanced(begin(), position);
}

Reply Reply::field(std::string_view name) const
{
    for (ReplyIterator item = begin(); item != end(); ++item) {
        if (item.take().text() == name)
            return *item;
    }
    return {};
}

ReplyIterator Reply::begin() const
{
    return {m_owner, m_index + 1, size()};
}

ReplyIterator Reply::end() const
{
    return {m_owner, 0, 0};
}

ReplyIterator& ReplyIterator::operator++()
{
    if (m_left == 0)
        return *this;
    --m_left;
    for (size_t toSkip = 1; toSkip > 0; --toSkip) {
        const Replies::Node& node = m_owner->m_nodes[m_index++];
        if (node.kind == Reply::Kind::Array)
            toSkip += node.size;
    }
    return *this;
}

Reply Replies::operator[](size_t position) const
{
    return advanced(begin(), position);
}

} // namespace kc
