#pragma once

#include "core/base/result.h"

#include <vector>

namespace kc {

constexpr uint16_t DefaultPort = 6379;

struct Address {
    QString host;
    uint16_t port = 0;

    QString text() const;
    bool operator==(const Address&) const = default;
};

// Reads host, host:port, [IPv6]:port or a bare IPv6 address. An error never repeats the text.
Result<Address> parseAddress(QString text, uint16_t defaultPort);

// Where to reach nodes that announce addresses which only work inside their own network.
class AddressMap {
public:
    // Reads "announced=reachable" pairs, separated by commas or lines. Without a port, the left side stands for every
    // port of its host, and the right side keeps the announced one.
    static Result<AddressMap> parse(const QString& text);

    std::optional<Address> find(const Address& announced) const;

private:
    std::vector<std::pair<Address, Address>> m_pairs;
};

} // namespace kc
